// Playing a match, from one seat or from all of them.

import { SwapPolicy } from "@proto/v1/match_pb";
import { useState } from "preact/hooks";
import { useSession } from "../api/session";
import { EVERYTHING } from "../api/viewer";
import { gameOf } from "../games";
import type { Controls } from "../games/game";
import { range } from "../lib/format";
import { pack } from "../lib/json";
import { useTask } from "../lib/load";
import { amend, go, replayHref, type Route, wholeNumber } from "../lib/route";
import { type Log, useLog } from "../match/log";
import { type Position, usePosition } from "../match/position";
import { ProfileInForce, RulesButton } from "../match/rules_drawer";
import { type Body, send } from "../match/sending";
import { SwapNotice } from "../match/swap_notice";
import { GameTable, MatchHead } from "../match/table";
import { seatOptions } from "../match/words";
import { Select } from "../ui/fields";
import { Icon } from "../ui/icon";
import { Card } from "../ui/layout";
import { Await, Empty, Failure } from "../ui/states";
import { Actions } from "./actions";
import { Invites } from "./invites";
import { TurnStatus } from "./turn_status";

const ALL = "all";

function useMoves(position: Position | undefined) {
  const sending = useTask();
  const [sent, setSent] = useState(0);
  // Until the state shows the last event sent, a click would be planned on an old one.
  const current = position && position.now.events >= sent ? position.now : undefined;
  const post = (seat: number, body: Body) =>
    current &&
    sending.run(async (signal) =>
      setSent((await send(current, seat, body, signal)).receipt?.events ?? 0),
    );
  const controls: Controls | undefined =
    position && !position.now.outcome
      ? {
          legal: position.now.legalActions,
          act: (seat, action) => post(seat, { case: "action", value: pack(action) }),
        }
      : undefined;
  return { post, controls, busy: sending.busy || !current, error: sending.error };
}

function Playing({ route, log }: { route: Route; log: Log }) {
  const { match } = log;
  const { referees } = useSession();
  const own = wholeNumber(log.viewer);
  const loaded = usePosition(log, undefined, true);
  const position = loaded.value;
  const seats = (own === undefined ? range(match.seats) : [own]).filter(
    (seat) => !position?.now.eliminatedSeats.includes(seat),
  );

  const { post, controls, busy, error } = useMoves(position);

  // Someone who holds every seat, or the only one, has nobody to ask.
  const asReferee =
    referees && (match.swaps === SwapPolicy.REFEREE || (own === undefined && !match.solo));
  const beside = position && (
    <>
      {controls && seats.length > 0 && !gameOf(match.game).clickable && (
        <Actions match={match} seats={seats} controls={controls} />
      )}
      <Card title="Profile">
        <ProfileInForce log={log} position={position} />
      </Card>
    </>
  );
  return (
    <>
      <MatchHead log={log}>
        {referees && match.seats > 1 && (
          <Select
            label="Playing"
            class="inline"
            value={String(own ?? ALL)}
            options={[...seatOptions(match), [ALL, "Every seat"]]}
            onChange={(seat) => amend({ seat })}
          />
        )}
        <RulesButton log={log} position={position} proposer={asReferee ? "referee" : seats[0]} />
        {referees && (
          <button onClick={() => amend({ invite: 1 })}>
            <Icon name="link" />
            Invite
          </button>
        )}
        <a class="button" href={replayHref(match.match, undefined, log.viewer)}>
          Replay
        </a>
      </MatchHead>
      {route.query.has("invite") && (
        <Invites match={match} own={own} onClose={() => amend({ invite: undefined })} />
      )}
      {position && <SwapNotice log={log} position={position} seats={seats} />}
      <Failure error={error} />
      <div aria-busy={busy}>
        <GameTable
          route={route}
          log={log}
          position={loaded}
          controls={controls}
          onTurn={(turn) => go(replayHref(match.match, turn, log.viewer))}
          above={position && <TurnStatus log={log} position={position} seats={seats} post={post} />}
          beside={beside}
        />
      </div>
    </>
  );
}

function Seated({ route, id, viewer }: { route: Route; id: string; viewer: string }) {
  return (
    <Await loaded={useLog(id, viewer)} what="the match">
      {(value) => <Playing route={route} log={value} />}
    </Await>
  );
}

export function PlayPage({ route, id }: { route: Route; id: string }) {
  const { caller } = useSession();
  const seat = String(caller.seat ?? route.query.get("seat") ?? 0);
  if (seat === ALL || wholeNumber(seat) !== undefined)
    return <Seated route={route} id={id} viewer={seat === ALL ? EVERYTHING : seat} />;
  return (
    <Empty title={`There is no seat "${seat}"`}>
      Check the address, or <a href={replayHref(id)}>watch the match</a>.
    </Empty>
  );
}
