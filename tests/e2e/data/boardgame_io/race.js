// A dice race: phases, turn orders, the random plugin, setup data, and events from a player.

import { TurnOrder } from "boardgame.io/core";

export default {
  minPlayers: 2,
  maxPlayers: 4,
  validateSetupData: (data) => (data?.length < 5 ? "the track is too short" : undefined),
  setup: ({ ctx }, data) => ({
    length: data?.length ?? 20,
    bids: {},
    order: [],
    places: Array(ctx.numPlayers).fill(0),
  }),
  phases: {
    bidding: {
      start: true,
      next: "racing",
      turn: { order: TurnOrder.ONCE, minMoves: 1, maxMoves: 1 },
      moves: { bid: ({ G, playerID }, steps) => void (G.bids[playerID] = steps === 2 ? 2 : 0) },
      onEnd({ G, ctx, random }) {
        G.order = random.Shuffle(ctx.playOrder).sort((a, b) => G.bids[b] - G.bids[a]);
        G.order.forEach((player) => (G.places[player] -= G.bids[player]));
      },
    },
    racing: {
      turn: { order: TurnOrder.CUSTOM_FROM("order") },
      moves: {
        roll({ G, playerID, random, events }) {
          const [a, b] = random.D6(2);
          G.places[playerID] += a === b ? -a * random.Number() : a + b;
          if (G.places[playerID] >= G.length)
            events.endGame({ winner: playerID, scores: [...G.places] });
          else if (a === b) events.endTurn();
        },
      },
    },
  },
  ai: {
    enumerate: (_, ctx) =>
      ctx.phase === "bidding"
        ? [0, 2].map((steps) => ({ move: "bid", args: [steps] }))
        : [{ move: "roll" }, { event: "endTurn" }],
  },
};
