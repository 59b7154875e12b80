import { useState } from "preact/hooks";
import { freshId, present, replay, retrying } from "../api/client";
import { useSession } from "../api/session";
import { useTask } from "../lib/load";
import { amend, go, href, type Route } from "../lib/route";
import { Select } from "../ui/fields";
import { Icon } from "../ui/icon";
import { Await, Failure } from "../ui/states";
import { type Log, useLog } from "./log";
import { usePosition } from "./position";
import { RulesButton } from "./rules_drawer";
import { ShareButton } from "./share";
import { SwapNotice } from "./swap_notice";
import { GameTable, MatchHead } from "./table";
import { Transport, useTurn } from "./transport";
import { seatOptions } from "./words";

function ViewerChoice({ log }: { log: Log }) {
  const { audits, caller } = useSession();
  const { match } = log;
  const seats = seatOptions(match).filter(([seat]) => audits || seat === String(caller.seat));
  const everything: [string, string] = [
    "",
    audits || match.revealed ? "Everything" : "What you may see",
  ];
  return (
    <Select
      label="Viewer"
      class="inline"
      value={log.viewer}
      options={[everything, ["spectator", "A spectator"], ...seats]}
      onChange={(viewer) => amend({ viewer })}
    />
  );
}

function Replay({ route, log }: { route: Route; log: Log }) {
  const { match } = log;
  const { may, referees } = useSession();
  const [turn, setTurn] = useTurn(route);
  const atEnd = turn === undefined || turn === match.turns;
  const position = usePosition(log, atEnd ? undefined : turn);
  const shown = position.value?.now.turn;

  const forking = useTask();
  const [forkId] = useState(() => freshId("fork"));
  const fork = () =>
    forking.run(async (signal) => {
      const request = { match: match.match, turn: shown, fork: forkId };
      const forked = await retrying(() => replay.forkMatch(request, { signal }), signal);
      go(href(["play", present(forked.match).match], { seat: match.seats > 1 ? "all" : 0 }));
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
          <a class="button" href={href(["play", match.match])}>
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
          <a class="button" href={href(["audit", "match"], { match: match.match, turn: shown })}>
            Audit
          </a>
        )}
      </MatchHead>
      <Failure error={forking.error} />
      {position.value && atEnd && <SwapNotice log={log} position={position.value} seats={[]} />}
      <GameTable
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

export function ReplayPage({ route, id }: { route: Route; id: string }) {
  const log = useLog(id, route.query.get("viewer") ?? "");
  return (
    <Await loaded={log} what="the match">
      {(value) => <Replay route={route} log={value} />}
    </Await>
  );
}
