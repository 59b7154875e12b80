import { Color, PieceType } from "@proto/chess/v1/chess_pb";
import type { ComponentChildren } from "preact";
import { classes, wordFor } from "../../lib/format";
import { type Cell, Grid } from "../../ui/grid";
import { PieceImage } from "./pieces";

export const FILES = "abcdefgh";

export interface Figure {
  color: Color;
  piece: PieceType;
}

export const figureName = ({ color, piece }: Figure) =>
  `${wordFor(Color, color)} ${wordFor(PieceType, piece)}`;

/** Whether an aura around `centre` covers the square. */
export function inReach(square: string, centre: string | undefined, radius = 0): boolean {
  if (centre === undefined || centre === square) return false;
  return [0, 1].every((i) => Math.abs(square.charCodeAt(i) - centre.charCodeAt(i)) <= radius);
}

export interface Square extends Pick<Cell, "onClick" | "onKeyDown"> {
  figure?: Figure;
  /** Any of them gives the square its dot and its tooltip. */
  modifiers?: string[];
  marks?: string;
  /** More for a screen reader to say. */
  note?: string;
  children?: ComponentChildren;
}

export function Board(props: {
  label: string;
  flipped?: boolean;
  square: (name: string) => Square;
}) {
  const cell = (row: number, column: number): Cell => {
    const file = FILES.charAt(props.flipped ? 7 - column : column);
    const rank = props.flipped ? row + 1 : 8 - row;
    const name = `${file}${rank}`;
    const { figure, modifiers = [], marks, note, children, ...handlers } = props.square(name);
    return {
      ...handlers,
      label: [name, figure && figureName(figure), note].filter(Boolean).join(", "),
      class: classes((row + column) % 2 ? "dark" : "light", column < 4 ? "west" : "east", marks),
      tooltip: modifiers.join("\n") || undefined,
      content: (
        <>
          {column === 0 && <small class="rank" data-number={rank} />}
          {row === 7 && <small class="file" data-number={file} />}
          {figure && <PieceImage color={figure.color} piece={figure.piece} />}
          {modifiers.length > 0 && <i class="dot" />}
          {children}
        </>
      ),
    };
  };
  return <Grid label={props.label} class="chess" rows={8} columns={8} cell={cell} />;
}
