// A chess set, drawn on a grid of 48.

import { Color, PieceType } from "@proto/chess/v1/chess_pb";

const FOOT = "M12.5 42v-2a3 3 0 013-3h17a3 3 0 013 3v2z";
const ball = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 10${2 * r} 0a${r} ${r} 0 10${-2 * r} 0z`;

/** Solid shapes from back to front, and then the lines drawn on them. */
const SHAPES: Partial<Record<PieceType, [solids: string[], lines?: string]>> = {
  [PieceType.PAWN]: [
    [
      "M21 24c0 6-2 10-5 13h16c-3-3-5-7-5-13z",
      ball(24, 16, 5.5),
      "M19.5 21h9a1.7 1.7 0 010 3.4h-9a1.7 1.7 0 010-3.4z",
    ],
  ],
  [PieceType.KNIGHT]: [
    [
      "M16 37c0-7 6-9 7.5-15-2 2-4.5 2.5-6.5 3l-3 3c-2 .5-4.5-1.5-4.5-4 2.5-3 4-8 8-11.5L18 7l4.5 3.5C32 10.5 36.5 19 33.5 37z",
    ],
    "M18.5 16.5l-.6 1M26.5 14.5c3.5 3 4.5 8.5 4 14",
  ],
  [PieceType.BISHOP]: [
    [
      "M20.5 30c0 3-2 5-4 7h15c-2-2-4-4-4-7z",
      ball(24, 8, 2.3),
      "M24 10.5c-5 4-8 8-8 12 0 2.5 1.5 4.5 3 5.5h10c1.5-1 3-3 3-5.5 0-4-3-8-8-12z",
      "M18.5 28h11a1.5 1.5 0 010 3h-11a1.5 1.5 0 010-3z",
    ],
    "M27.5 16l-4 6",
  ],
  [PieceType.ROOK]: [
    ["M17.5 20L16 37h16l-1.5-17z", "M14 9h4.5v3.5h3.25V9h4.5v3.5h3.25V9H34v8l-3.5 3h-13L14 17z"],
  ],
  [PieceType.QUEEN]: [
    [
      "M15.5 37L9 16l7.5 8.5.5-13 5 12 2-14 2 14 5-12 .5 13L39 16l-6.5 21z",
      ball(8.5, 14.5, 2),
      ball(16.7, 10, 2),
      ball(24, 7.5, 2),
      ball(31.3, 10, 2),
      ball(39.5, 14.5, 2),
    ],
    "M17 32.5c4.5-1.5 9.5-1.5 14 0",
  ],
  [PieceType.KING]: [
    [
      "M22.6 4.5h2.8v3h3v2.8h-3V19h-2.8v-8.7h-3V7.5h3z",
      "M15.5 37c-1-5-6-8.5-6-13.5 0-6.5 9-8.5 14.5-3.5 5.5-5 14.5-3 14.5 3.5 0 5-5 8.5-6 13.5z",
    ],
    "M24 21.5v9M17 32.5c4.5-1.5 9.5-1.5 14 0",
  ],
};

export function PieceImage({ color, piece }: { color: Color; piece: PieceType }) {
  const [solids, lines] = SHAPES[piece] ?? [[]];
  return (
    <svg
      class={color === Color.WHITE ? "piece white" : "piece black"}
      viewBox="0 0 48 48"
      aria-hidden="true"
    >
      {[...solids, FOOT].map((shape) => (
        <path key={shape} d={shape} />
      ))}
      {lines && <path class="lines" d={lines} />}
    </svg>
  );
}
