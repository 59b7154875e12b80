// What watching and playing share: the game's view, with its timeline beside it.

import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { useCatalogue } from "../api/catalogue";
import { embedded } from "../api/token";
import { gameOf, hasCustomView } from "../games";
import type { Controls, Guide, ViewProps } from "../games/game";
import { time } from "../lib/format";
import type { Loaded } from "../lib/load";
import { replayHref, type Route } from "../lib/route";
import { PageHead, Tag } from "../ui/layout";
import { Await } from "../ui/states";
import { Tree } from "../ui/values";
import { Clocks } from "./clocks";
import { Explanation } from "./explanation";
import { type Log, undoneTurns } from "./log";
import type { Position } from "./position";
import { Timeline } from "./timeline";
import { useViewerPage, ViewerFrame } from "./viewer_frame";
import { Labels, playersText, seatName, Status } from "./words";

export function MatchHead({ log, children }: { log: Log; children: ComponentChildren }) {
  const { match } = log;
  const players = playersText(match);
  const about = (
    <div class="row">
      <Tag tone="good">{match.game}</Tag>
      <Status match={match} />
      {players && <code>{match.match}</code>}
      <span>{time(match.createdAt)}</span>
      {match.parent && !embedded && (
        <a href={replayHref(match.parent.match, match.parent.turn)}>
          {`From turn ${match.parent.turn} of ${match.parent.match}`}
        </a>
      )}
      <Labels match={match} />
    </div>
  );
  return (
    <>
      <PageHead title={players || match.match} about={about}>
        {children}
      </PageHead>
      {log.interrupted && (
        <p class="notice warn" role="status">
          The connection to the server is lost. This page catches up by itself when it is back.
        </p>
      )}
    </>
  );
}

function HowToPlay({ aim, next }: Guide) {
  return (
    <section class="guide" aria-label="How to play">
      <p class="quiet">{aim}</p>
      <p>{next}</p>
    </section>
  );
}

export function GameTable(props: {
  route: Route;
  log: Log;
  position: Loaded<Position>;
  controls?: Controls;
  onTurn: (turn: number) => void;
  above?: ComponentChildren;
  beside?: (view: ViewProps) => ComponentChildren;
}) {
  const { log, position, controls } = props;
  const { match, viewer } = log;

  const { View, Pinned, guide } = gameOf(match.game);
  const catalogue = useCatalogue(match.game, match.version, position.value?.profile);
  const page = useViewerPage(match);
  const [pinned, pin] = useState<string>();
  const undone = useMemo(() => undoneTurns(log), [log]);

  const viewOf = ({ now, state, before, profile, explanation }: Position): ViewProps => ({
    match,
    turn: now.turn,
    state,
    before,
    profile,
    effects: explanation.effects,
    viewer,
    catalogue,
    controls,
    pinned,
    pin,
  });
  const view = position.value && viewOf(position.value);
  return (
    <div class="table-top">
      {view && controls && guide && <HowToPlay {...guide(view)} />}
      <section class="card stage" aria-label="The match">
        {props.above}
        <Await loaded={position} what="the state">
          {(value) => (
            <>
              <div class="row">
                <Clocks match={match} position={value} />
                {value.now.eliminatedSeats.map((seat) => (
                  <Tag key={seat} tone="bad">
                    <bdi>{seatName(match, seat)}</bdi> is out
                  </Tag>
                ))}
              </div>
              <Await loaded={page} what="the viewer">
                {(html) =>
                  html ? (
                    <ViewerFrame key={viewer} {...{ html, log, controls }} position={value} />
                  ) : (
                    <View {...viewOf(value)} />
                  )
                }
              </Await>
              {(hasCustomView(match.game) || page.value) && (
                <details class="raw">
                  <summary>The whole state</summary>
                  <Tree value={value.state} before={value.before ?? value.state} />
                </details>
              )}
            </>
          )}
        </Await>
      </section>
      <div class="stack">
        {view && props.beside?.(view)}
        {view && Pinned && pinned && <Pinned {...view} pinned={pinned} />}
        {position.value && (
          <Explanation
            match={match}
            explanation={position.value.explanation}
            catalogue={catalogue}
            undoneAt={undone.get(position.value.now.turn)}
          />
        )}
        <Timeline
          route={props.route}
          log={log}
          undone={undone}
          turn={view?.turn ?? 0}
          catalogue={catalogue}
          onTurn={props.onTurn}
        />
      </div>
    </div>
  );
}
