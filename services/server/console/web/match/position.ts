import type { ExplainTurnResponse } from "@proto/v1/audit_service_pb";
import type { GetStateResponse } from "@proto/v1/replay_service_pb";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { audit, replay, retrying } from "../api/client";
import { parseViewer } from "../api/viewer";
import { type JsonObject, unpack } from "../lib/json";
import { type Loaded, useLoad } from "../lib/load";
import { isRecoverable } from "../lib/recovery";
import type { Log } from "./log";

/** All that is shown of a turn. It arrives as one, so no part is of another turn or viewer. */
export interface Position {
  viewer: string;
  /** It is of the latest turn, and not of one that was asked for. */
  latest: boolean;
  now: GetStateResponse;
  state: JsonObject;
  before?: JsonObject;
  profile: JsonObject;
  explanation: ExplainTurnResponse;
}

/**
 * Without a turn it is the latest, and keeps up. A load under way is finished before the turn that
 * is wanted by then is asked for, so the board moves however fast the turns come.
 */
export function usePosition(log: Log, wanted?: number, legalActions = false): Loaded<Position> {
  const { id, viewer } = log;
  const events = wanted === undefined ? log.match.events : 0;
  const [asked, setAsked] = useState({ turn: wanted, events });
  const { turn } = asked;
  const request = { match: id, viewer: parseViewer(viewer) };
  const load = async (signal: AbortSignal): Promise<Position> => {
    const now = await replay.getState({ ...request, turn, legalActions }, { signal });
    const [before, explanation] = await Promise.all([
      now.turn > 0 ? replay.getState({ ...request, turn: now.turn - 1 }, { signal }) : undefined,
      audit.explainTurn({ ...request, turn: now.turn }, { signal }),
    ]);
    const [state, profile] = [unpack(now.state), unpack(now.profile)];
    const latest = turn === undefined;
    return {
      viewer,
      latest,
      now,
      state,
      before: before && unpack(before.state),
      profile,
      explanation,
    };
  };
  const keys = [id, viewer, asked, log.match.finished, log.interrupted];
  const loaded = useLoad((signal) => retrying(() => load(signal), signal), keys);
  const outdated = asked.turn !== wanted || asked.events !== events;
  useLayoutEffect(() => {
    if (outdated && !loaded.loading) setAsked({ turn: wanted, events });
  }, [outdated, loaded.loading, wanted, events]);

  // An outage leaves the board on show, and the page already tells of it.
  const last = useRef<Position>();
  if (loaded.value || (loaded.error !== undefined && !isRecoverable(loaded.error)))
    last.current = loaded.value;
  const value = last.current?.viewer === viewer ? last.current : undefined;
  return { ...loaded, value, error: value && log.interrupted ? undefined : loaded.error };
}
