import type { Attempt } from "@proto/v1/attempt_pb";
import type { Match } from "@proto/v1/match_pb";
import { Role } from "@proto/v1/role_pb";
import { audit } from "../api/client";
import { count, time, wordFor } from "../lib/format";
import { usePages } from "../lib/load";
import { playerAndSeat, ReplayLink } from "../match/words";
import { Card, type Column, Table } from "../ui/layout";
import { Await, More } from "../ui/states";

const sent = ({ event }: Attempt) =>
  event && (event.kind === "action" ? event.body : `${event.kind} ${event.body}`);

export const SHARED: Column<Attempt>[] = [
  { name: "Sent", cell: (attempt) => <code>{sent(attempt)}</code> },
  { name: "Refused because", cell: ({ error }) => error?.message },
  { name: "When", cell: ({ at }) => <time class="quiet">{time(at)}</time> },
];

const UPLOADS: Column<Attempt>[] = [
  { name: "Upload", cell: ({ match, game }) => `${match || "Unnamed"} (${game})` },
  { name: "After turn", numeric: true, cell: ({ turn }) => turn },
  ...SHARED,
];

const appends = (match: Match): Column<Attempt>[] => [
  {
    name: "Who",
    cell: ({ seat, role }) =>
      seat === undefined ? wordFor(Role, role) : playerAndSeat(match, seat),
  },
  {
    name: "After",
    cell: ({ turn }) => <ReplayLink match={match.match} turn={turn} text={`turn ${turn}`} />,
  },
  ...SHARED,
];

/** How many were refused before the first that is kept of each seat. */
function countDropped(attempts: Attempt[]): bigint {
  const firsts = new Map(
    attempts.toReversed().map(({ upload, seat, ordinal }) => [upload || seat, ordinal]),
  );
  return [...firsts.values()].reduce((sum, ordinal) => sum + ordinal - 1n, 0n);
}

/** The appends refused in a match, or else a player's refused uploads. */
export function Attempts({ match, player }: { match?: Match; player?: string }) {
  const list = usePages(
    (cursor, signal) => audit.listAttempts({ match: match?.match, player, cursor }, { signal }),
    (reply) => reply.attempts,
    [match?.match, player],
  );
  const dropped = countDropped(list.value ?? []);
  const none = match
    ? "Nothing was refused in this match."
    : "No upload that names this player was refused. Check the id's spelling.";
  return (
    <Card title={match ? "Refused attempts" : "Refused uploads"}>
      <Await loaded={list} what="the attempts">
        {(attempts) =>
          attempts.length ? (
            <Table
              label="Refused attempts"
              rows={attempts}
              columns={match ? appends(match) : UPLOADS}
            />
          ) : (
            <p class="quiet">{none}</p>
          )
        }
      </Await>
      {dropped > 0 && (
        <p class="notice warn">
          Only the latest are kept. Not listed: {count(dropped, "earlier refusal")}.
        </p>
      )}
      <More list={list} />
    </Card>
  );
}
