// A match's events, followed for as long as the page is on show.

import { Reason } from "@proto/v1/error_pb";
import type { Effect, Event } from "@proto/v1/event_pb";
import type { Match } from "@proto/v1/match_pb";
import type { StreamMatchResponse } from "@proto/v1/replay_service_pb";
import { useEffect, useRef, useState } from "preact/hooks";
import { isPassing, present, reasonOf, replay } from "../api/client";
import { viewerOf } from "../api/viewer";
import { type Loaded, pause } from "../lib/load";

const RECONNECT_MS = 1500;

export interface Log {
  id: string;
  eyes: string;
  match: Match;
  startEffects: Effect[];
  events: Event[];
  cursor: string;
  /** The connection is lost, and is being tried again. */
  interrupted: boolean;
}

function extended(log: Log | undefined, page: StreamMatchResponse, id: string, eyes: string): Log {
  const match = present(page.match ?? log?.match);
  const events = (log?.events ?? []).concat(page.events);
  const turns = Math.max(match.turns, events.at(-1)?.turn ?? 0);
  return {
    id,
    eyes,
    match: { ...match, turns, events: Math.max(match.events, events.length) },
    startEffects: log?.startEffects ?? page.startEffects,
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

export function useLog(id: string, eyes: string): Loaded<Log> {
  const [state, setState] = useState<{ value?: Log; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  const visible = useVisible();
  const latest = useRef<Log>();

  useEffect(() => {
    if (!visible) return undefined;
    const abort = new AbortController();
    const { signal } = abort;
    let log =
      latest.current?.id === id && latest.current.eyes === eyes ? latest.current : undefined;
    const read = async () => {
      const request = {
        match: id,
        viewer: viewerOf(eyes),
        cursor: log?.cursor,
        follow: true,
      };
      for await (const page of replay.streamMatch(request, { signal })) {
        if (signal.aborted) return;
        latest.current = log = extended(log, page, id, eyes);
        setState({ value: log });
      }
    };
    const follow = (): Promise<void> =>
      read().catch(async (error: unknown) => {
        if (signal.aborted) return;
        if (log && reasonOf(error) === Reason.INVALID_CURSOR) {
          latest.current = log = undefined; // The store was rewound, so what is on show is gone.
          return follow();
        }
        if (!log || !isPassing(error)) return setState({ error });
        setState({ value: { ...log, interrupted: true } });
        await pause(RECONNECT_MS, signal);
        return follow();
      });
    void follow();
    return () => abort.abort();
  }, [id, eyes, visible, attempt]);

  return { ...state, loading: !state.value, reload: () => setAttempt(attempt + 1) };
}
