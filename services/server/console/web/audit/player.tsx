// One player's record: their matches, and all that went wrong in them.

import { create } from "@bufbuild/protobuf";
import type { Attempt } from "@proto/v1/attempt_pb";
import { type PlayerMatch, StreamPlayerRecordResponseSchema } from "@proto/v1/audit_service_pb";
import { Finding } from "@proto/v1/dispute_pb";
import { useState } from "preact/hooks";
import { audit } from "../api/client";
import { count, number, time, wordFor } from "../lib/format";
import { useLoad } from "../lib/load";
import { href, recall, remember } from "../lib/route";
import { ReplayLink, sideName, Status } from "../match/words";
import { Card, type Column, KeyFigures, Table, Tag } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { SHARED } from "./attempts";

const PAGE = 25;

const isAmiss = ({ refusals, desync, disputes }: PlayerMatch) =>
  refusals > 0 || desync !== undefined || disputes.length > 0;

function Amiss({ entry: { match, refusals, desync, disputes } }: { entry: PlayerMatch }) {
  const evidence = href(["audit", "match"], { match: match?.match });
  return (
    <span class="row">
      {refusals > 0 && <a href={evidence}>{count(refusals, "refusal")}</a>}
      {desync && <a href={evidence}>Desync at turn {desync.turn}</a>}
      {disputes.map(({ match: id, ticket, verdict }) => (
        <a key={ticket} href={href(["audit", "dispute"], { match: id, ticket })}>
          Dispute {ticket}: {verdict ? wordFor(Finding, verdict.finding) : "open"}
        </a>
      ))}
    </span>
  );
}

const MATCHES: Column<PlayerMatch>[] = [
  { name: "Match", cell: ({ match }) => match && <ReplayLink match={match.match} /> },
  { name: "Game", cell: ({ match }) => match?.game },
  {
    name: "Seat",
    cell: ({ match, seats, won }) => (
      <span class="row">
        {match && seats.map((seat) => sideName(match, seat)).join(", ")}{" "}
        {won && <Tag tone="good">Won</Tag>}
      </span>
    ),
  },
  { name: "Result", cell: ({ match }) => match && <Status match={match} /> },
  { name: "Amiss", cell: (entry) => <Amiss entry={entry} /> },
  { name: "Stored", cell: ({ match }) => <time class="quiet">{time(match?.createdAt)}</time> },
];

const REFUSALS: Column<Attempt>[] = [
  {
    name: "In",
    cell: ({ upload, match, turn }) =>
      upload ? `Upload ${match}` : <ReplayLink match={match} turn={turn} />,
  },
  ...SHARED,
];

export function PlayerRecord({ player }: { player: string }) {
  const [shown, setShown] = useState(recall("rows") || PAGE);
  const showMore = () => {
    remember("rows", shown + PAGE);
    setShown(shown + PAGE);
  };
  const loaded = useLoad(
    async (signal) => {
      const record = create(StreamPlayerRecordResponseSchema);
      for await (const page of audit.streamPlayerRecord({ player }, { signal })) {
        record.history.push(...page.history);
        record.refusedUploads.push(...page.refusedUploads);
        record.missedMatches.push(...page.missedMatches);
        record.totals = page.totals;
      }
      return record;
    },
    [player],
  );
  return (
    <Await loaded={loaded} what="the record">
      {({ history, refusedUploads, missedMatches, totals }) => {
        if (
          !totals ||
          (history.length === 0 && refusedUploads.length === 0 && missedMatches.length === 0)
        ) {
          return <Empty title="Nothing names this player">Check the id's spelling.</Empty>;
        }
        const listed = history.filter((entry, place) => place < shown || isAmiss(entry));
        const refusals = [
          ...refusedUploads,
          ...history.flatMap(({ lastRefusals }) => lastRefusals),
        ];
        return (
          <>
            <KeyFigures
              facts={[
                ["Matches won", `${number(totals.wins)} of ${number(totals.matches)}`],
                ["Refusals", number(totals.refusals)],
                ["Desyncs", number(totals.desyncs)],
                ["Disputes", number(totals.disputes)],
              ]}
            />
            {missedMatches.length > 0 && (
              <p class="notice bad">Not read in full, being damaged: {missedMatches.join(", ")}</p>
            )}
            <Card title="The newest matches, and each with something amiss">
              <Table label="Matches" rows={listed} columns={MATCHES} />
              {listed.length < history.length && (
                <div class="more">
                  <button onClick={showMore}>Show more</button>
                </div>
              )}
            </Card>
            {refusals.length > 0 && (
              <Card title="The last refusals">
                <Table label="Refusals" rows={refusals} columns={REFUSALS} />
              </Card>
            )}
          </>
        );
      }}
    </Await>
  );
}
