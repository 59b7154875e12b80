// A match's events, followed while the page is visible.

import { Reason } from "@proto/v1/error_pb";
import type { Effect, Event } from "@proto/v1/event_pb";
import type { Match } from "@proto/v1/match_pb";
import type { StreamMatchResponse } from "@proto/v1/replay_service_pb";
import { useEffect, useRef, useState } from "preact/hooks";
import { isTransient, present, reasonOf, replay } from "../api/client";
import { AUDITOR, parseViewer, PUBLIC } from "../api/viewer";
import { type Loaded, pause } from "../lib/load";
import { needsToken, useRecovery } from "../lib/recovery";

const RECONNECT_MS = 1500;

export interface Log {
  id: string;
  viewer: string;
  match: Match;
  startEffects: Effect[];
  events: Event[];
  cursor: string;
  /** The connection is lost, and is being tried again. */
  interrupted: boolean;
}

/** Each turn that is undone, with the turn that retracts it. An undo that is undone does nothing. */
export function undoneTurns({ events }: Log): Map<number, number> {
  const undone = new Map<number, number>();
  for (const { turn, effects } of events.toReversed()) {
    if (undone.has(turn)) continue;
    for (const { retracts } of effects) if (retracts !== undefined) undone.set(retracts, turn);
  }
  return undone;
}

function extended(
  log: Log | undefined,
  page: StreamMatchResponse,
  id: string,
  viewer: string,
): Log {
  const match = present(page.match ?? log?.match);
  const events = (log?.events ?? []).concat(page.events);
  const turns = Math.max(match.turns, events.at(-1)?.turn ?? 0);
  return {
    id,
    viewer,
    match: { ...match, turns, events: Math.max(match.events, events.length) },
    startEffects: log?.startEffects.length ? log.startEffects : page.startEffects,
    events,
    cursor: page.cursor,
    interrupted: false,
  };
}

/** A browser has six connections to a host for all its tabs, so a hidden tab gives its own up. */
function useVisible(): boolean {
  const [visible, setVisible] = useState(true);
  useEffect(() => {
    const update = () => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    const timer = setTimeout(update, RECONNECT_MS);
    return () => {
      document.removeEventListener("visibilitychange", update);
      clearTimeout(timer);
    };
  }, []);
  return visible;
}

export function useLog(id: string, viewer: string): Loaded<Log> {
  const [state, setState] = useState<{ value?: Log; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  const visible = useVisible();
  const latest = useRef<Log>();

  useEffect(() => {
    if (!visible) return undefined;
    const abort = new AbortController();
    const { signal } = abort;
    let log =
      latest.current?.id === id && latest.current.viewer === viewer ? latest.current : undefined;
    if (log) setState({ value: log }); // Clears an error, though no event may follow.
    const read = async (): Promise<void> => {
      const request = {
        match: id,
        viewer: parseViewer(viewer),
        cursor: log?.cursor,
        follow: true,
      };
      // Staff keep the labels that their lists show, which are no secret of the game's.
      const whole = viewer === PUBLIC ? { match: id, viewer: AUDITOR } : undefined;
      const labels = whole && (await replay.getMatch(whole, { signal })).match?.labels;
      const headers = { "Scoresheet-Heartbeat": "true" };
      for await (const page of replay.streamMatch(request, { signal, headers })) {
        if (signal.aborted) return;
        if (!page.match && page.events.length === 0 && page.cursor === (log?.cursor ?? ""))
          continue; // A heartbeat.
        if (log && !log.match.finished && page.match?.finished && !request.viewer.asPlayed) {
          latest.current = log = undefined; // Its end may reveal what the events so far left out.
          return read();
        }
        if (page.match && labels) page.match.labels = labels;
        latest.current = log = extended(log, page, id, viewer);
        setState({ value: log });
      }
    };
    const follow = (): Promise<void> =>
      read().catch(async (error: unknown) => {
        if (signal.aborted) return;
        if (log && reasonOf(error) === Reason.INVALID_CURSOR) {
          latest.current = log = undefined; // The store was rewound, so the events shown are gone.
          return follow();
        }
        if (!log || !isTransient(error))
          return setState({ value: needsToken(error) ? log : undefined, error });
        setState({ value: { ...log, interrupted: true } });
        await pause(RECONNECT_MS, signal);
        return follow();
      });
    void follow();
    return () => abort.abort();
  }, [id, viewer, visible, attempt]);

  const reload = () => setAttempt(attempt + 1);
  useRecovery(state.error, reload);
  return { ...state, loading: !state.value, reload };
}
