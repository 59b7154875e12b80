// Runs a boardgame.io game on boardgame.io's own reducer. It goes into the bundle, with the studio's
// copy of that library.

import type { ActionShape, Game, MoveMap, State } from "boardgame.io";
import type * as Internal from "boardgame.io/dist/types/packages/internal.js";
import type { Ctx, Result, Rules } from "../rules/types.js";

/** The rest of boardgame.io's state serves its own undo and transport. */
type Kept = Pick<State<unknown>, "G" | "ctx" | "plugins">;

interface Action {
  move?: unknown;
  event?: unknown;
  args?: unknown;
}

/** With no arguments, these only give up what the player has. Others would let one choose to win. */
const MODEST_EVENTS = ["endTurn", "pass", "endStage", "endPhase"];

const keep = ({ G, ctx, plugins }: Kept): Kept => ({ G, ctx, plugins });
const whole = (state: Kept): State => ({ ...state, _undo: [], _redo: [], _stateID: 0 });

function moveMaps(game: Game): MoveMap[] {
  return [game, ...Object.values(game.phases ?? {})]
    .flatMap((part) => [part, ...Object.values(part.turn?.stages ?? {})])
    .map((part) => part.moves ?? {});
}

/** A game that hides some of its state shows no arguments, but those of a move with `redact: false`. */
function showsArguments(game: Game, name: string): boolean {
  return moveMaps(game).every((moves) => {
    const move = moves[name];
    const redact = typeof move === "object" ? move.redact : undefined;
    return move === undefined || redact === false || (!redact && !game.playerView);
  });
}

function readResult(gameover: unknown, seats: number): Result {
  const seatsIn = (ids: unknown) =>
    [ids ?? []].flat().map((id) => {
      const seat = typeof id === "string" || typeof id === "number" ? parseInt(`${id}`) : NaN;
      if (seat >= 0 && seat < seats) return seat;
      throw new TypeError(`gameover names ${JSON.stringify(id)}, which is not a playerID`);
    });
  const over = (typeof gameover === "object" ? gameover : null) as Record<string, unknown> | null;
  const isPlayer = typeof gameover === "string" && /^\d+$/.test(gameover);
  const everyone = Array.from({ length: seats }, (_, seat) => seat);
  const losers = seatsIn(over?.loser ?? over?.losers);
  let winners = seatsIn(isPlayer ? gameover : (over?.winner ?? over?.winners));
  if (winners.length === 0 && losers.length > 0) {
    winners = everyone.filter((seat) => !losers.includes(seat));
  }
  const given = (over?.scores ?? [over?.score]) as Record<number, unknown>;
  const scores = everyone.map((seat) => given[seat]);
  return {
    winners,
    scores: scores.every((score) => typeof score === "number") ? scores : undefined,
    detail: Array.from(JSON.stringify(gameover)).slice(0, 64).join(""),
  };
}

function settle(state: Kept, ctx: Ctx): Kept {
  if (state.ctx.gameover !== undefined) ctx.finish(readResult(state.ctx.gameover, ctx.seats));
  return keep(state);
}

export function adapt(
  library: typeof Internal,
  given: Game,
  fileName: string,
): Rules<Kept, Action, object, object, Kept> {
  const game = library.ProcessGameConfig({ ...given, disableUndo: true });
  const reduce = library.CreateGameReducer({ game });
  const filter = library.getFilterPlayerView(game);
  const isActive = (state: Kept, seat: number) =>
    game.flow.isPlayerActive(state.G, state.ctx, `${seat}`);
  const min = given.minPlayers ?? Math.min(2, given.maxPlayers ?? 2);
  const enumerate = given.ai?.enumerate;

  // The checks that boardgame.io's Master makes before its reducer, and those that its client makes.
  function toReducer(state: Kept, seat: number, { move, event, args = [] }: Action) {
    if (!isActive(state, seat)) throw new Error("it is not your turn");
    if (!Array.isArray(args)) throw new Error("args must be a list");
    const playerID = `${seat}`;
    if (typeof move === "string" && event === undefined) {
      if (!game.moveNames.includes(move) || !game.flow.getMove(state.ctx, move, playerID)) {
        throw new Error(`the move ${JSON.stringify(move)} is not allowed now`);
      }
      return { type: "MAKE_MOVE", payload: { type: move, args, playerID } };
    }
    if (typeof event !== "string" || move !== undefined) throw new Error("give a move or an event");
    const allowed = (given.events as Record<string, unknown> | undefined)?.[event];
    if ((allowed ?? (MODEST_EVENTS.includes(event) && args.length === 0)) !== true) {
      throw new Error(
        `the game's \`events\` do not let a player send this ${JSON.stringify(event)}`,
      );
    }
    return { type: "GAME_EVENT", payload: { type: event, args, playerID } };
  }

  return {
    name: (given.name ?? fileName).toLowerCase().replace(/[^a-z0-9_-]+/g, "-"),
    seats: { min, max: given.maxPlayers ?? Math.max(2, min) },

    init(setup, ctx) {
      const setupData = Object.keys(setup).length > 0 ? setup : undefined;
      const problem = given.validateSetupData?.(setupData, ctx.seats);
      if (problem !== undefined) throw new Error(problem);
      const seed = given.seed ?? [1, 2, 3, 4].map(() => ctx.random("seed", 2 ** 32 - 1)).join("-");
      const seeded = { ...game, seed };
      return settle(
        library.InitializeGame({ game: seeded, numPlayers: ctx.seats, setupData }),
        ctx,
      );
    },

    apply(state, seat, action, ctx) {
      const next = reduce(whole(state), toReducer(state, seat, action) as ActionShape.Any);
      const error = next.transients?.error as { type: string } | undefined;
      if (error?.type === "action/invalid_move") throw new Error("the move is invalid");
      if (error) throw new Error(`the game refuses it: ${error.type}`);
      return settle(next, ctx);
    },

    view(state, seat) {
      const update = filter(seat === null ? null : `${seat}`, {
        type: "update",
        args: ["", whole(state)],
      });
      return keep(update.args[1] as State);
    },

    viewAction: ({ move, event, args }) => {
      const shown = typeof move !== "string" || showsArguments(given, move);
      return { move, event, args: shown ? args : undefined };
    },

    describe: ({ move, event, args }) => {
      const list = Array.isArray(args) ? JSON.stringify(args).slice(1, -1) : undefined;
      return `${String(move ?? event)}${list ? `(${list})` : ""}`;
    },

    legalActions:
      enumerate &&
      ((state, seat) =>
        (isActive(state, seat) ? enumerate(state.G, state.ctx, `${seat}`) : []).map((choice) => {
          if (!("payload" in choice)) return choice;
          const { type, args } = choice.payload as { type: string; args: unknown };
          return { [choice.type === "MAKE_MOVE" ? "move" : "event"]: type, args };
        })),
  };
}
