import { useState } from "preact/hooks";
import { freshId, present, replay, retrying } from "../api/client";
import { useSession } from "../api/session";
import { EVERYTHING, isViewer, PUBLIC, SPECTATOR } from "../api/viewer";
import { gameOf } from "../games";
import { useTask } from "../lib/load";
import { amend, go, href, replayHref, type Route, wholeNumber } from "../lib/route";
import { Select } from "../ui/fields";
import { Icon } from "../ui/icon";
import { Await, Empty, Failure } from "../ui/states";
import { type Log, useLog } from "./log";
import { usePosition } from "./position";
import { RulesButton } from "./rules_drawer";
import { ShareButton } from "./share";
import { SwapNotice } from "./swap_notice";
import { GameTable, MatchHead } from "./table";
import { Transport, useTurn } from "./transport";
import { seatOptions } from "./words";

function ViewerChoice({ log: { match, viewer } }: { log: Log }) {
  const { audits, caller } = useSession();
  const seats = seatOptions(match).filter(([seat]) => audits || seat === String(caller.seat));
  const usual = audits ? PUBLIC : EVERYTHING;
  const unrevealed = audits ? "What is public" : "What you may see";
  const options: [string, string][] = [
    [usual, match.revealed ? "Everything" : unrevealed],
    [SPECTATOR, "A spectator"],
    ...seats,
  ];
  // The menu never leads to every secret at once. That takes the button.
  const secrets = audits && viewer === EVERYTHING;
  if (secrets) options.push([EVERYTHING, "Everything, with secrets"]);
  const choose = (chosen: string) => amend({ viewer: chosen === usual ? undefined : chosen });
  return (
    <>
      <Select
        label="Viewer"
        class="inline"
        guarded
        value={viewer}
        options={options}
        onChange={choose}
      />
      {audits && !match.revealed && !gameOf(match.game).perfectInformation && (
        <button onClick={() => choose(secrets ? PUBLIC : EVERYTHING)}>
          {secrets ? "Hide secrets" : "Show secrets"}
        </button>
      )}
    </>
  );
}

function Replay({ route, log }: { route: Route; log: Log }) {
  const { match } = log;
  const { may, referees } = useSession();
  const [turn, setTurn] = useTurn(route);
  const atEnd = turn === undefined || turn === match.turns;
  const position = usePosition(log, atEnd ? undefined : turn);
  const shown = position.value?.now.turn;

  const seat = wholeNumber(log.viewer);
  const seesAll = log.viewer === EVERYTHING || (log.viewer === PUBLIC && match.revealed);
  const forking = useTask();
  const [forkId] = useState(() => freshId("fork"));
  const fork = () =>
    forking.run(async (signal) => {
      const request = { match: match.match, turn: shown ?? turn, fork: forkId };
      const forked = await retrying(() => replay.forkMatch(request, { signal }), signal);
      go(
        href(["play", present(forked.match).match], {
          seat: seesAll && match.seats > 1 ? "all" : seat,
        }),
      );
    });

  return (
    <>
      <MatchHead log={log}>
        <ViewerChoice log={log} />
        <RulesButton
          log={log}
          position={position.value}
          proposer={referees && atEnd ? "referee" : undefined}
        />
        {referees && (
          <button onClick={fork} aria-busy={forking.busy} title="Play on from this turn, in a copy">
            <Icon name="fork" />
            Fork here
          </button>
        )}
        {referees && !match.finished && (
          <a class="button" href={href(["play", match.match], { seat })}>
            Take a seat
          </a>
        )}
        {match.labels.challenge && may("GetLeaderboard") && (
          <a
            class="button"
            href={href(["challenges", match.labels.challenge], { around: match.players[0] })}
          >
            Leaderboard
          </a>
        )}
        <ShareButton match={match} />
        {may("ListAttempts") && (
          <a
            class="button"
            href={href(["audit", "match"], { match: match.match, turn: shown ?? turn })}
          >
            Audit
          </a>
        )}
      </MatchHead>
      <Failure error={forking.error} />
      <div class="alerts">
        {position.value && atEnd && <SwapNotice log={log} position={position.value} seats={[]} />}
      </div>
      <GameTable
        route={route}
        log={log}
        position={position}
        onTurn={setTurn}
        above={
          <Transport
            turn={turn}
            turns={match.turns}
            shown={shown}
            live={!match.finished}
            onTurn={setTurn}
          />
        }
      />
    </>
  );
}

function Watching({ route, id, viewer }: { route: Route; id: string; viewer: string }) {
  return (
    <Await loaded={useLog(id, viewer)} what="the match">
      {(value) => <Replay route={route} log={value} />}
    </Await>
  );
}

export function ReplayPage({ route, id }: { route: Route; id: string }) {
  const { audits } = useSession();
  const viewer = route.query.get("viewer") || (audits ? PUBLIC : EVERYTHING);
  if (isViewer(viewer)) return <Watching route={route} id={id} viewer={viewer} />;
  return (
    <Empty title={`There is no viewer "${viewer}"`}>
      Check the address, or <a href={replayHref(id, undefined, SPECTATOR)}>watch as a spectator</a>.
    </Empty>
  );
}
