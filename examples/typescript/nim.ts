// Nim with one pile. Two players take stones in turn, and whoever takes the last one wins.
//
//   setup    {"pile": 12}    without it, 11 to 20 stones
//   action   {"take": 2}

import type { ReadCtx, Rules } from "scoresheet/rules";

interface State {
  pile: number;
  to_move: number;
}

const profile = { max_take: 3 };
type Profile = typeof profile;

const isCount = (value: number, most: number) =>
  Number.isInteger(value) && value >= 1 && value <= most;

const mostAllowed = (state: State, ctx: ReadCtx<Profile>) =>
  Math.min(ctx.profile.max_take, state.pile);

export default {
  name: "nim",
  summary: "Take stones in turn; the last stone wins.",
  seats: 2,
  profile,
  publicSetup: true,

  validate: ({ max_take }) =>
    isCount(max_take, 1000) ? null : { max_take: "must be from 1 to 1000" },

  init(setup, ctx) {
    const pile = setup.pile ?? 10 + ctx.random("pile", 10);
    if (!isCount(pile, Infinity)) throw new Error("the pile needs at least one stone");
    return { pile, to_move: 0 };
  },

  apply(state, seat, { take }, ctx) {
    if (seat !== state.to_move) throw new Error("it is not your turn");
    const most = mostAllowed(state, ctx);
    if (!isCount(take, most)) throw new Error(`you must take from 1 to ${most}`);

    state.pile -= take;
    state.to_move = 1 - seat;
    ctx.emit({
      kind: "take",
      source: `seat ${seat}`,
      target: "pile",
      value: take,
      visibleTo: "all",
    });
    if (state.pile === 0) ctx.finish({ winners: [seat], detail: "took the last stone" });
  },

  legalActions(state, seat, ctx) {
    const length = seat === state.to_move ? mostAllowed(state, ctx) : 0;
    return Array.from({ length }, (_, place) => ({ take: place + 1 }));
  },

  // Nothing in nim is secret.
  view: (state) => state,
  viewAction: (action) => action,
} satisfies Rules<State, { take: number }, Profile, { pile?: number }>;
