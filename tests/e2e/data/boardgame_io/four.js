// Four in a row: moves, INVALID_MOVE, one move a turn, and a draw.

import { INVALID_MOVE } from "boardgame.io/core";

const [COLUMNS, ROWS] = [5, 4];

function hasLine(columns, player) {
  const line = (x, y, dx, dy) =>
    [0, 1, 2, 3].every((i) => columns[x + i * dx]?.[y + i * dy] === player);
  const from = (x, y) =>
    [
      [1, 0],
      [0, 1],
      [1, 1],
      [1, -1],
    ].some(([dx, dy]) => line(x, y, dx, dy));
  return columns.some((column, x) => column.some((_, y) => from(x, y)));
}

export default {
  name: "FourInARow",
  setup: () => ({ columns: Array.from({ length: COLUMNS }, () => []) }),
  turn: { minMoves: 1, maxMoves: 1 },
  moves: {
    drop({ G, playerID }, x) {
      if (!Number.isInteger(x) || !(G.columns[x]?.length < ROWS)) return INVALID_MOVE;
      G.columns[x].push(playerID);
    },
  },
  endIf({ G }) {
    const winner = ["0", "1"].find((player) => hasLine(G.columns, player));
    if (winner) return { winner };
    if (G.columns.every((column) => column.length === ROWS)) return { draw: true };
  },
  ai: {
    enumerate: (G) =>
      G.columns.flatMap((column, x) => (column.length < ROWS ? [{ move: "drop", args: [x] }] : [])),
  },
};
