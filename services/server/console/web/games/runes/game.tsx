import "./style.css";

import { Phase, type State, StateSchema } from "@proto/runes/v1/runes_pb";
import { useState } from "preact/hooks";
import { classes } from "../../lib/format";
import { type JsonObject, typed } from "../../lib/json";
import { Checkbox } from "../../ui/fields";
import { type Cell, Grid } from "../../ui/grid";
import { Icon, type IconName } from "../../ui/icon";
import { Value } from "../../ui/values";
import type { Game, ViewProps } from "../game";
import { Item, ItemList } from "../parts";
import { Shop } from "./shop";

const CLOSED = "#";
const FLAGGED = "F";
const MONSTER = "M";

interface RunProps {
  state: State;
  before?: State;
  act?: (action: JsonObject) => void;
}

const GAUGES: [string, IconName, (state: State) => number][] = [
  ["Floor", "stairs", (state) => state.floor],
  ["Lives", "heart", (state) => state.lives],
  ["Shields", "shield", (state) => state.shields],
  ["Gold", "coin", (state) => state.gold],
];

function Gauges({ state, before }: RunProps) {
  return (
    <dl class="gauges">
      {GAUGES.map(([name, icon, read]) => (
        <div key={name}>
          <dt>
            <Icon name={icon} />
            {name}
          </dt>
          <dd>
            <Value now={read(state)} before={before && read(before)} />
            {icon === "heart" && <small> of {state.maxLives}</small>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function look(tile: string, damage?: number): Pick<Cell, "label" | "class" | "content"> {
  const hidden = damage === undefined ? "" : `, hides a monster of ${damage}`;
  const monster = damage !== undefined && <i class="monster">{damage}</i>;
  if (tile === CLOSED) return { label: `closed${hidden}`, class: "closed", content: monster };
  if (tile === FLAGGED) {
    return { label: `flagged${hidden}`, class: "closed", content: <Icon name="flag" /> };
  }
  if (tile === MONSTER) return { label: `monster of ${damage ?? 0}`, class: "", content: monster };
  return { label: `${tile} around`, class: `around-${tile}`, content: tile === "0" ? "" : tile };
}

function Floor({ state, before, act }: RunProps) {
  const [flagging, setFlagging] = useState(false);
  const monsters = new Map(state.monsters.map(({ row, col, damage }) => [`${row} ${col}`, damage]));
  const exploring = act && state.phase === Phase.EXPLORING;

  const cell = (row: number, col: number): Cell => {
    const tile = state.board[row]?.[col] ?? CLOSED;
    const changed = before?.floor === state.floor && before.board[row]?.[col] !== tile;
    const drawn = look(tile, monsters.get(`${row} ${col}`));
    const cell = {
      ...drawn,
      label: `Row ${row}, column ${col}: ${drawn.label}`,
      class: classes(drawn.class, changed && "fresh"),
    };
    if (!exploring || (tile !== CLOSED && tile !== FLAGGED)) return cell;
    const flag = (event?: Event) => {
      event?.preventDefault();
      act({ flag: { row, col } });
    };
    return {
      ...cell,
      onClick: () => (flagging || tile === FLAGGED ? flag() : act({ reveal: { row, col } })),
      onContextMenu: flag,
      onKeyDown: (event) => event.key === "f" && !event.ctrlKey && !event.metaKey && flag(event),
    };
  };

  return (
    <>
      <div class="dungeon">
        <Grid
          label="Floor"
          class={classes("runes", exploring && "playable")}
          rows={state.board.length}
          columns={state.board[0]?.length ?? 0}
          cell={cell}
        />
      </div>
      {exploring && (
        <Checkbox
          label="Set flags"
          hint="A right click, or F on a tile, also sets one."
          checked={flagging}
          onChange={setFlagging}
        />
      )}
    </>
  );
}

function RunesView(view: ViewProps) {
  const { catalogue, controls } = view;
  const state = typed(StateSchema, view.state);
  const before = view.before && typed(StateSchema, view.before);
  const act = controls && ((action: JsonObject) => controls.act(0, action));
  return (
    <div class="stack">
      <Gauges state={state} before={before} />
      <ItemList name={`Runes, ${state.runes.length} of ${state.slots}`}>
        {state.runes.map((rune, slot) => (
          <Item
            key={slot}
            id={rune}
            catalogue={catalogue}
            fresh={before && before.runes[slot] !== rune}
          >
            {act && (
              <button
                aria-label={`Discard ${catalogue.nameOf(rune)}`}
                onClick={() => act({ unequip: { rune } })}
              >
                <Icon name="close" />
              </button>
            )}
          </Item>
        ))}
      </ItemList>
      {state.shop && (
        <Shop shop={state.shop} state={state} catalogue={catalogue} controls={controls} />
      )}
      <Floor state={state} before={before} act={act} />
    </div>
  );
}

export const runes: Game = {
  View: RunesView,
  clickable: true,
  setupExample: '{"gold": 200, "runes": ["hardy"]}',
};
