// A card draft: hidden hands, and a stage in which all pick at once.

import { INVALID_MOVE, PlayerView } from "boardgame.io/core";

function pick({ G, playerID }, card) {
  const player = G.players[playerID];
  if (!player.hand.includes(card)) return INVALID_MOVE;
  player.hand = player.hand.filter((held) => held !== card);
  player.picked = card;
}

export default {
  name: "draft",
  minPlayers: 3,
  maxPlayers: 3,
  playerView: PlayerView.STRIP_SECRETS,
  setup({ ctx, random }) {
    const deck = random.Shuffle(Array.from({ length: 30 }, (_, i) => `card-${i + 10}`));
    const players = Object.fromEntries(
      ctx.playOrder.map((id) => [id, { hand: deck.splice(0, 4) }]),
    );
    return { players, secret: { deck }, points: [0, 0, 0], rounds: 0 };
  },
  turn: {
    activePlayers: { all: "picking", minMoves: 1, maxMoves: 1 },
    stages: { picking: { moves: { pick } } },
    endIf: ({ G }) => Object.values(G.players).every(({ picked }) => picked),
    onEnd({ G }) {
      const players = Object.values(G.players);
      const hands = players.map(({ hand }) => [...hand]);
      players.forEach((player, seat) => {
        G.points[seat] += Number(player.picked?.slice(5) ?? 0);
        player.picked = undefined;
        player.hand = hands[(seat + 1) % 3];
      });
      G.rounds++;
    },
  },
  endIf({ G }) {
    const best = Math.max(...G.points);
    if (G.rounds === 4) return { winners: ["0", "1", "2"].filter((id) => G.points[id] === best) };
  },
  ai: {
    enumerate: (G, _, id) => G.players[id].hand.map((card) => ({ move: "pick", args: [card] })),
  },
};
