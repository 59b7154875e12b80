// A match's state, and its states as they come.

import type { Effect, Event } from "#proto/v1/event_pb";
import type { Match, Outcome } from "#proto/v1/match_pb";
import { type GetStateResponse, ReplayService } from "#proto/v1/replay_service_pb";
import { refuseUnknown } from "./arguments.js";
import type { Connection } from "./connection.js";
import type { JsonObject } from "./json.js";
import { packViewer, unpack, type Viewer } from "./plain.js";

export interface ReadOptions {
  /** By default a spectator, whose view is safe to show to anyone. */
  viewer?: Viewer;
  /** Keeps the secrets of a revealed match, as they were kept during play. */
  asPlayed?: boolean;
  /** Also lists the viewer's legal actions. */
  legalActions?: boolean;
  signal?: AbortSignal;
}

export interface StateOptions extends ReadOptions {
  /** The state right after this turn; 0 is the start. By default, the latest. */
  turn?: number;
}

export interface WatchOptions extends ReadOptions {
  /** Begins at turn 0, and not at the latest state. */
  fromStart?: boolean;
}

export interface LegalAction<Action> {
  seat: number;
  action: Action;
  description: string;
}

export type State<View, Action> = Omit<
  GetStateResponse,
  "$typeName" | "state" | "profile" | "legalActions" | "legalActionsCut"
> & {
  view: View;
  profile: JsonObject;
  legalActions: LegalAction<Action>[];
};

export interface Update<View, Action> {
  turn: number;
  /** The number of events so far, for `expectedEvents`. */
  events: number;
  view: View;
  /** What led to this view. The first update has none. */
  event?: Event;
  /** The event's action, if it is one and the viewer may see it. */
  action?: Action;
  effects: Effect[];
  /** If asked for. They are empty while a later update is already waiting. */
  legalActions: LegalAction<Action>[];
  /** Set in the last update. */
  outcome?: Outcome;
  /** In the first update, the number of each seat's next event. */
  nextNumbers?: number[];
}

export async function readState<View, Action>(
  connection: Connection,
  match: string,
  { viewer = "spectator", asPlayed, legalActions, turn, signal, ...unknown }: StateOptions,
  patienceMs?: number,
): Promise<State<View, Action>> {
  refuseUnknown(unknown);
  const request = { match, turn, legalActions, viewer: packViewer(viewer, asPlayed) };
  const read = (legalActionsAfter: number) =>
    connection.call(
      ReplayService.method.getState,
      { ...request, legalActionsAfter },
      { signal, patienceMs },
    );
  let state = await read(0);
  while (state.legalActionsCut) {
    const more = await read(state.legalActions.length);
    if (more.events !== state.events) state = await read(0);
    else state = { ...more, legalActions: state.legalActions.concat(more.legalActions) };
  }
  const { state: view, ...rest } = state;
  return {
    ...rest,
    view: unpack(view) as View,
    profile: unpack(state.profile) as JsonObject,
    legalActions: state.legalActions.map(({ seat, action, description }) => ({
      seat,
      action: unpack(action) as Action,
      description,
    })),
  };
}

export async function* watch<View, Action>(
  connection: Connection,
  match: string,
  { fromStart, ...options }: WatchOptions,
): AsyncGenerator<Update<View, Action>, void> {
  const stateAt = (turn?: number, patienceMs?: number) =>
    readState<View, Action>(connection, match, { ...options, turn }, patienceMs);
  const first = await stateAt(fromStart ? 0 : undefined);
  const { turn, events, view, legalActions, outcome, nextNumbers } = first;
  yield { turn, events, view, legalActions, outcome, nextNumbers, effects: [] };
  if (outcome) return;

  const viewer = packViewer(options.viewer ?? "spectator", options.asPlayed);
  let position: { after: number } | { cursor: string } = { after: events };
  let header: Match | undefined;
  const request = () => ({ match, viewer, follow: true, views: true, ...position });
  const forever = { signal: options.signal, patienceMs: Infinity };
  for await (const page of connection.stream(ReplayService.method.streamMatch, request, forever)) {
    header = page.match ?? header;
    for (const event of page.events) {
      const { turn, sequence, effects, body } = event;
      const outcome = sequence === header?.events ? header.outcome : undefined;
      const isLatest = event === page.events.at(-1) && sequence >= (header?.events ?? 0);
      const listing = options.legalActions && isLatest && !outcome;
      const legal = listing ? await stateAt(turn, Infinity) : undefined;
      yield {
        turn,
        events: sequence,
        view: unpack(event.view) as View,
        event,
        action: body.case === "action" ? (unpack(body.value) as Action) : undefined,
        effects,
        legalActions: legal?.legalActions ?? [],
        outcome,
      };
      if (outcome) return;
    }
    if (page.cursor) position = { cursor: page.cursor };
  }
}
