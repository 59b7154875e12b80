import "./style.css";

import { ProfileSchema } from "@proto/runes/v1/profile_pb";
import { Phase, type State, StateSchema } from "@proto/runes/v1/runes_pb";
import type { Effect } from "@proto/v1/event_pb";
import { useState } from "preact/hooks";
import { classes, count } from "../../lib/format";
import { typed } from "../../lib/json";
import { Checkbox } from "../../ui/fields";
import { type Cell, Grid } from "../../ui/grid";
import { Icon, type IconName } from "../../ui/icon";
import { Confirm } from "../../ui/layout";
import { Value } from "../../ui/values";
import type { Controls, Game, Guide, ViewProps } from "../game";
import { Item, ItemList } from "../parts";
import { Shop } from "./shop";

const CLOSED = "#";
const FLAGGED = "F";
const MONSTER = "M";

interface RunProps {
  state: State;
  before?: State;
  controls?: Controls;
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

function Floor({ state, before, controls }: RunProps) {
  const [flagging, setFlagging] = useState(false);
  const monsters = new Map(state.monsters.map(({ row, col, damage }) => [`${row} ${col}`, damage]));
  const exploring = controls && state.phase === Phase.EXPLORING;

  const cell = (row: number, col: number): Cell => {
    const tile = state.board[row]?.[col] ?? CLOSED;
    const changed = before?.floor === state.floor && before.board[row]?.[col] !== tile;
    const drawn = look(tile, monsters.get(`${row} ${col}`));
    const cell = {
      ...drawn,
      label: `Row ${row}, column ${col}: ${drawn.label}`,
      class: classes(drawn.class, changed && "fresh"),
      content: (
        <>
          {drawn.content}
          {row === 0 && <i class="column-number" data-number={col} />}
          {col === 0 && <i class="row-number" data-number={row} />}
        </>
      ),
    };
    if (!exploring || (tile !== CLOSED && tile !== FLAGGED)) return cell;
    // By its turn, an earlier click may have opened the tile or cleared the floor.
    const play = (verb: "flag" | "reveal") =>
      controls.enqueue(0, (json) => {
        const { floor, phase, board } = typed(StateSchema, json);
        const now = floor === state.floor && phase === Phase.EXPLORING && board[row]?.[col];
        return now === CLOSED || (now === FLAGGED && verb === "flag")
          ? { [verb]: { row, col } }
          : undefined;
      });
    const flag = (event?: Event) => {
      event?.preventDefault();
      play("flag");
    };
    return {
      ...cell,
      onClick: () => play(flagging || tile === FLAGGED ? "flag" : "reveal"),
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

function cueOf({ kind, source, value }: Effect): string | undefined {
  const size = Number(value);
  if (kind === "absorb") return `absorbed ${size} damage`;
  if (kind !== "relic_effect" || source === "hardy") return undefined;
  if (source === "shield-bearer") return `+${count(size, "shield")}`;
  if (source === "undying") return size ? `+${count(size, "life", "lives")}` : "no life to heal";
  return `prevented ${size} damage`;
}

/** What the runes and shields did this turn. */
function Cues({ effects, catalogue }: ViewProps) {
  return (
    <p class="cues" role="status">
      {effects.map((effect, index) => {
        const cue = cueOf(effect);
        return cue && <mark key={index}>{`${catalogue.nameOf(effect.source)}: ${cue}`}</mark>;
      })}
    </p>
  );
}

function RunesView(view: ViewProps) {
  const { catalogue, controls } = view;
  const state = typed(StateSchema, view.state);
  const before = view.before && typed(StateSchema, view.before);
  const [discarding, setDiscarding] = useState<string>();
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
            {controls && (
              <button
                aria-label={`Discard ${catalogue.nameOf(rune)}`}
                onClick={() => setDiscarding(rune)}
              >
                <Icon name="close" />
              </button>
            )}
          </Item>
        ))}
      </ItemList>
      <Cues {...view} />
      {discarding && (
        <Confirm
          question={`Discard ${catalogue.nameOf(discarding)}?`}
          consequence="It is gone for good, and you get no gold for it."
          yes="Discard"
          onYes={() => controls?.enqueue(0, () => ({ unequip: { rune: discarding } }))}
          onClose={() => setDiscarding(undefined)}
        />
      )}
      {state.shop && <Shop shop={state.shop} state={state} view={view} />}
      <Floor state={state} before={before} controls={controls} />
    </div>
  );
}

function guide({ state, profile }: ViewProps): Guide {
  const floors = typed(ProfileSchema, profile).dungeon?.floors ?? 0;
  return {
    aim: `Clear ${count(floors, "floor")} before your lives run out. A floor is cleared when every tile without a monster is open.`,
    next: typed(StateSchema, state).shop
      ? "Spend your gold, or keep it, and then go down to the next floor."
      : "Click a tile to open it. Its number counts the monsters on the 8 tiles around it.",
  };
}

export const runes: Game = {
  View: RunesView,
  guide,
  clickable: true,
  setupExample: '{"gold": 200, "runes": ["hardy"]}',
};
