// Playing a match, from one seat or from all of them.

import { SwapPolicy } from "@proto/v1/match_pb";
import { present, replay } from "../api/client";
import { useSession } from "../api/session";
import { EVERYTHING, parseViewer, SPECTATOR } from "../api/viewer";
import { gameOf } from "../games";
import type { ViewProps } from "../games/game";
import { range } from "../lib/format";
import { useLoad } from "../lib/load";
import { amend, go, replayHref, type Route, wholeNumber } from "../lib/route";
import { type Log, useLog } from "../match/log";
import { type Position, usePosition } from "../match/position";
import { ProfileInForce, RulesButton } from "../match/rules_drawer";
import { SwapNotice } from "../match/swap_notice";
import { GameTable, MatchHead } from "../match/table";
import { playerAndSeat, playersText, seatName, seatOptions } from "../match/words";
import { Select } from "../ui/fields";
import { Icon } from "../ui/icon";
import { Card, PageHead } from "../ui/layout";
import { Await, Empty, Failure } from "../ui/states";
import { Actions } from "./actions";
import { Invites } from "./invites";
import { useMoves } from "./moves";
import { DrawOffer, TurnStatus } from "./turn_status";

const ALL = "all";

/** Someone who starts a match alone would wait for ever. */
function EmptySeats({
  log: { match, events },
  position: { now },
  own,
}: {
  log: Log;
  position: Position;
  own: number;
}) {
  const hasActed = (seat: number) =>
    events.some((event) => event.body.case === "action" && event.seat === seat);
  const empty = range(match.seats).filter((seat) => seat !== own && !hasActed(seat));
  if (now.outcome || now.legalActions.length > 0 || empty.length === 0) return null;
  return (
    <p class="notice">
      {`No move yet from ${empty.map((seat) => seatName(match, seat)).join(" or ")}. Press Invite for a link to send, or set Playing to "Every seat" to play alone.`}
    </p>
  );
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
  const beside = (view: ViewProps) =>
    position && (
      <>
        {referees && own !== undefined && <EmptySeats log={log} position={position} own={own} />}
        {controls && seats.length > 0 && !gameOf(match.game).clickable && (
          <Actions view={view} seats={seats} controls={controls} />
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
            guarded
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
      <div class="alerts">
        <Failure error={error} />
        {position && <SwapNotice log={log} position={position} seats={seats} />}
        {position && <DrawOffer log={log} position={position} seats={seats} post={post} />}
      </div>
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

/** A seat shows its secrets, so where there are several, none is taken unasked. */
function Unseated({ route, id }: { route: Route; id: string }) {
  const { referees } = useSession();
  const loaded = useLoad(
    async (signal) => {
      const request = { match: id, viewer: parseViewer(SPECTATOR) };
      return present((await replay.getMatch(request, { signal })).match);
    },
    [id],
  );
  return (
    <Await loaded={loaded} what="the match">
      {(match) =>
        match.seats === 1 ? (
          <Seated route={route} id={id} viewer="0" />
        ) : (
          <>
            <PageHead
              title={playersText(match) || id}
              about="A seat shows all that its player may see."
            />
            <Card title="Which seat do you take?">
              <div class="row">
                {range(match.seats).map((seat) => (
                  <button key={seat} onClick={() => amend({ seat })}>
                    {playerAndSeat(match, seat)}
                  </button>
                ))}
                {referees && <button onClick={() => amend({ seat: ALL })}>Every seat</button>}
                <a href={replayHref(id, undefined, SPECTATOR)}>Only watch</a>
              </div>
            </Card>
          </>
        )
      }
    </Await>
  );
}

export function PlayPage({ route, id }: { route: Route; id: string }) {
  const { caller } = useSession();
  const seat = String(caller.seat ?? route.query.get("seat") ?? "");
  if (seat === "") return <Unseated route={route} id={id} />;
  if (seat === ALL || wholeNumber(seat) !== undefined)
    return <Seated route={route} id={id} viewer={seat === ALL ? EVERYTHING : seat} />;
  return (
    <Empty title={`There is no seat "${seat}"`}>
      Check the address, or <a href={replayHref(id)}>watch the match</a>.
    </Empty>
  );
}
