import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { range } from "../lib/format";

export interface Cell {
  label: string;
  class: string;
  content: ComponentChildren;
  tooltip?: string;
  onClick?: () => void;
  onContextMenu?: (event: MouseEvent) => void;
  onKeyDown?: (event: KeyboardEvent) => void;
}

const STEPS: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** A board of buttons. It is one stop for Tab, and the arrow keys move within it. */
export function Grid(props: {
  label: string;
  class: string;
  rows: number;
  columns: number;
  cell: (row: number, column: number) => Cell;
}) {
  const { rows, columns } = props;
  const [visited, setVisited] = useState(0);
  const stop = Math.min(visited, rows * columns - 1);

  const walk = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const step = STEPS[event.key];
    // After a click the arrows stay with the page, which steps through turns.
    if (!step || (event.target as HTMLElement).dataset.clicked) return;
    event.preventDefault();
    const row = Math.max(0, Math.min(rows - 1, Math.floor(stop / columns) + step[0]));
    const column = Math.max(0, Math.min(columns - 1, (stop % columns) + step[1]));
    event.currentTarget.querySelectorAll("button")[row * columns + column]?.focus();
  };

  return (
    <div
      role="group"
      aria-label={props.label}
      class={`grid ${props.class}`}
      style={{ "--columns": columns, "--rows": rows }}
      onKeyDown={walk}
    >
      {range(rows * columns).map((index) => {
        const { label, content, tooltip, ...rest } = props.cell(
          Math.floor(index / columns),
          index % columns,
        );
        return (
          <button
            key={index}
            type="button"
            aria-label={label}
            aria-description={tooltip}
            tabIndex={index === stop ? 0 : -1}
            onFocus={() => setVisited(index)}
            onPointerDown={(event) => (event.currentTarget.dataset.clicked = "yes")}
            onBlur={(event) => delete event.currentTarget.dataset.clicked}
            {...rest}
          >
            {content}
            {tooltip && <span role="tooltip">{tooltip}</span>}
          </button>
        );
      })}
    </div>
  );
}
