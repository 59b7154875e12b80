// Every event and effect of a match, of which only those near the current turn are drawn.

import type { Effect, Event } from "@proto/v1/event_pb";
import type { Match } from "@proto/v1/match_pb";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Catalogue } from "../api/catalogue";
import { hasCustomView } from "../games";
import { classes, count, title } from "../lib/format";
import { type Route, useSettledQuery } from "../lib/route";
import { optionsOrAny, Select, TextField } from "../ui/fields";
import { Card, Tag, type Tone } from "../ui/layout";
import { Empty } from "../ui/states";
import { Effects } from "./effects";
import type { Log } from "./log";
import { deedOf, seatName, withNames } from "./words";

const WINDOW_ENTRIES = 40; // Entries on each side of the current one.
const BARS = 90;
const FEWEST_TURNS = 10; // Fewer get no chart.

interface Entry {
  sequence: number;
  turn: number;
  description: string;
  effects: Effect[];
  /** Who acted or left. */
  actor?: string;
  tag?: [text: string, tone?: Tone];
  undone?: boolean;
}

function entryOf(event: Event, match: Match, undoneTurns: Map<number, number>): Entry {
  const { body, seat, turn } = event;
  if (body.case === "timer" && body.value.dropped) return { ...event, tag: ["Dropped", "bad"] };
  const undone = undoneTurns.has(turn);
  if (body.case === "timer") return { ...event, undone, tag: ["Timer"] };
  const named = { ...event, undone, actor: seatName(match, seat), description: deedOf(event) };
  if (body.case === "leave") return { ...named, tag: ["Leaves", "warn"] };
  if (body.case !== "action" && body.case !== undefined)
    return { ...event, description: withNames(match, event.description) };
  // The built-in games' own lines make it plain.
  return match.seats > 1 && !hasCustomView(match.game)
    ? named
    : { ...event, undone, description: withNames(match, event.description) };
}

interface Filter {
  kind: string;
  source: string;
  text: string;
}

function narrowed(entries: Entry[], { kind, source, text }: Filter): Entry[] {
  // An id is found as the rules spell it, and as the page does.
  const plain = (line: string) => line.toLowerCase().replaceAll("_", " ");
  const says = (line: string) => plain(line).includes(plain(text));
  return entries.flatMap((entry) => {
    const named = says(`${entry.actor ?? ""} ${entry.description}`);
    const effects = entry.effects.filter(
      (effect) =>
        (!kind || effect.kind === kind) &&
        (!source || effect.source === source) &&
        (named || says(effect.description)),
    );
    return effects.length || (named && !kind && !source) ? [{ ...entry, effects }] : [];
  });
}

/** How many effects there are along the match. */
function Density({ entries, turn, turns }: { entries: Entry[]; turn: number; turns: number }) {
  const bars = Math.min(BARS, turns + 1);
  const barOf = (at: number) => Math.floor((at * bars) / (turns + 1));
  const heights = Array<number>(bars).fill(0);
  for (const entry of entries)
    heights[barOf(entry.turn)] = (heights[barOf(entry.turn)] ?? 0) + entry.effects.length;
  const most = Math.max(...heights);
  if (most === 0 || turns < FEWEST_TURNS) return null;
  return (
    <svg class="density" viewBox={`0 0 ${bars} 1`} preserveAspectRatio="none" aria-hidden="true">
      {heights.map((height, bar) => {
        const size = 0.06 + (0.94 * height) / most;
        return (
          <rect
            key={bar}
            class={bar === barOf(turn) ? "current" : undefined}
            x={bar + 0.1}
            width={0.8}
            y={1 - size}
            height={size}
          />
        );
      })}
    </svg>
  );
}

function Entries(props: {
  match: Match;
  catalogue: Catalogue;
  entries: Entry[];
  turn: number;
  onTurn: (turn: number) => void;
}) {
  const { match, catalogue, entries, turn, onTurn } = props;
  const [reach, setReach] = useState(WINDOW_ENTRIES);
  const current = Math.max(
    0,
    entries.findLastIndex((entry) => entry.turn <= turn),
  );
  const [first, end] = [Math.max(0, current - reach), current + reach];

  // Only the list scrolls: scrollIntoView would move the page too.
  const list = useRef<HTMLDivElement>(null);
  const nearest = entries[current]?.sequence;
  useLayoutEffect(() => {
    const row = list.current?.querySelector<HTMLElement>(".nearest");
    if (row) list.current?.scrollTo(0, row.offsetTop - list.current.clientHeight / 3);
  }, [nearest]);

  const choose = (event: MouseEvent & { currentTarget: HTMLElement }, chosen: number) => {
    if (event.detail > 0) event.currentTarget.blur(); // After a mouse's click, Space still plays.
    onTurn(chosen);
  };
  const widen = (hidden: number, side: string) =>
    hidden > 0 && (
      <button class="link" onClick={() => setReach(reach * 3)}>
        {count(hidden, `${side} event`)}…
      </button>
    );
  return (
    <div class="entries" ref={list}>
      {widen(first, "earlier")}
      {entries.slice(first, end).map((entry) => (
        <div
          key={entry.sequence}
          class={classes(entry === entries[current] && "nearest", entry.undone && "undone")}
          aria-current={entry.turn === turn ? "step" : undefined}
        >
          <button onClick={(event) => choose(event, entry.turn)}>
            <span class="turn">{entry.turn}</span>
            <span>
              {entry.actor && <bdi class="quiet">{entry.actor} </bdi>}
              <span class="line">{entry.description || "A hidden action"}</span>{" "}
              {entry.tag && <Tag tone={entry.tag[1]}>{entry.tag[0]}</Tag>}{" "}
              {entry.undone && <Tag tone="warn">Taken back</Tag>}
            </span>
          </button>
          {entry.effects.length > 0 && (
            <Effects match={match} catalogue={catalogue} effects={entry.effects} />
          )}
        </div>
      ))}
      {widen(entries.length - end, "later")}
    </div>
  );
}

export function Timeline(props: {
  route: Route;
  log: Log;
  undone: Map<number, number>;
  turn: number;
  catalogue: Catalogue;
  onTurn: (turn: number) => void;
}) {
  const { log, undone, turn } = props;
  const { nameOf } = props.catalogue;
  const [read, change] = useSettledQuery(props.route);
  const [kind, source, words] = [read("kind"), read("source"), read("words")];
  const { all, kinds, sources } = useMemo(() => {
    const all = [
      { sequence: 0, turn: 0, description: "The start", effects: log.startEffects },
      ...log.events.map((event) => entryOf(event, log.match, undone)),
    ];
    const effects = all.flatMap((entry) => entry.effects);
    const distinct = (field: "kind" | "source") =>
      [...new Set(effects.map((effect) => effect[field]))].filter(Boolean).sort();
    return { all, kinds: distinct("kind"), sources: distinct("source") };
  }, [log, undone]);
  const entries = useMemo(
    () => narrowed(all, { kind, source, text: words.trim() }),
    [all, kind, source, words],
  );
  const field = (name: string) => ({
    value: read(name),
    onChange: (value: string) => change({ [name]: value }),
  });

  return (
    <Card title="Timeline" class="timeline">
      <div class="thirds">
        <Select label="Kind" options={optionsOrAny(kinds, title)} {...field("kind")} />
        <Select label="Source" options={optionsOrAny(sources, nameOf)} {...field("source")} />
        <TextField label="Words" type="search" {...field("words")} />
      </div>
      <Density entries={entries} turn={turn} turns={log.match.turns} />
      {entries.length ? (
        <Entries
          key={[kind, source, words].join()}
          match={log.match}
          catalogue={props.catalogue}
          entries={entries}
          turn={turn}
          onTurn={props.onTurn}
        />
      ) : (
        <Empty title="No effect passes these filters">
          Set one of them back to Any, or clear the words.
        </Empty>
      )}
    </Card>
  );
}
