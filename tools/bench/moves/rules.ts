import type { Rules } from "scoresheet/rules";
import { type Deck, MOVES, deal, play } from "./deck.js";

export default {
  name: "own",
  init: deal,
  apply(deck, seat, { args: [id] }, ctx) {
    if (seat !== deck.played % 2) throw new Error("it is not your turn");
    play(deck, id);
    if (deck.played === MOVES) ctx.finish();
  },
  view: (deck) => deck,
  viewAction: (action) => action,
} satisfies Rules<Deck, { args: [number] }>;
