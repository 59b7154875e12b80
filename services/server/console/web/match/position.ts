import type { ExplainTurnResponse } from "@proto/v1/audit_service_pb";
import type { GetStateResponse } from "@proto/v1/replay_service_pb";
import { audit, replay, retrying } from "../api/client";
import { viewerOf } from "../api/viewer";
import { type JsonObject, unpack } from "../lib/json";
import { type Loaded, useLoad } from "../lib/load";
import type { Log } from "./log";

/** All that is shown of a turn. It arrives as one, so no part is of another turn or viewer. */
export interface Position {
  eyes: string;
  now: GetStateResponse;
  state: JsonObject;
  before?: JsonObject;
  profile: JsonObject;
  told: ExplainTurnResponse;
}

/** Without a turn it is the latest, and keeps up. */
export function usePosition(log: Log, turn?: number, legalActions = false): Loaded<Position> {
  const { id, eyes } = log;
  const request = { match: id, viewer: viewerOf(eyes) };
  const load = async (signal: AbortSignal): Promise<Position> => {
    const now = await replay.getState({ ...request, turn, legalActions }, { signal });
    const [before, told] = await Promise.all([
      now.turn > 0 ? replay.getState({ ...request, turn: now.turn - 1 }, { signal }) : undefined,
      audit.explainTurn({ ...request, turn: now.turn }, { signal }),
    ]);
    const [state, profile] = [unpack(now.state), unpack(now.profile)];
    return { eyes, now, state, before: before && unpack(before.state), profile, told };
  };
  const keys = [id, eyes, turn, turn === undefined && log.match.events, log.interrupted];
  const loaded = useLoad((signal) => retrying(() => load(signal), signal), keys);
  return loaded.value?.eyes === eyes ? loaded : { ...loaded, value: undefined };
}
