import type { Game } from "boardgame.io";
import { type Deck, MOVES, deal, play } from "./deck.js";

export default {
  name: "adapted",
  setup: deal,
  turn: { minMoves: 1, maxMoves: 1 },
  moves: { play: ({ G }, id: number) => play(G, id) },
  endIf: ({ G }) => (G.played === MOVES ? { draw: true } : undefined),
} satisfies Game<Deck>;
