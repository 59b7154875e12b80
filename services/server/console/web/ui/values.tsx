// Parts of a state, marked where the turn changed them.

import { classes, count, number, signed } from "../lib/format";
import { childOf, isBranch, type JsonValue, same } from "../lib/json";

export function Value({ now, before }: { now: number; before: number | undefined }) {
  if (before === undefined || before === now) return <span class="value">{number(now)}</span>;
  return (
    <mark class="value" title={`Was ${number(before)}`}>
      {number(now)}
      <small class={now > before ? "up" : "down"}>{signed(now - before)}</small>
    </mark>
  );
}

const LOW_HEALTH = 0.3;

/** A health bar. What the turn took off stays as a trace, and a shield is laid over the top. */
export function HealthBar(props: { now: number; max: number; before?: number; shield?: number }) {
  const width = (value: number) => ({ width: `${Math.min(100, (100 * value) / props.max)}%` });
  return (
    <div class="health" aria-hidden="true">
      <i class="trace" style={width(props.before ?? 0)} />
      <i class={props.now < props.max * LOW_HEALTH ? "low" : "left"} style={width(props.now)} />
      <i class="guard" style={width(props.shield ?? 0)} />
    </div>
  );
}

interface TreeProps {
  value: JsonValue;
  /** The value a turn ago. Pass `value` itself to mark nothing. */
  before: JsonValue | undefined;
  depth?: number;
}

const INLINE = 24; // A list of plain values up to this long takes one line.

const brief = (value: JsonValue) =>
  isBranch(value)
    ? `(${count(Object.keys(value).length, "entry", "entries")})`
    : JSON.stringify(value);

function Scalar({ value, before }: TreeProps) {
  if (same(value, before)) return <b>{brief(value)}</b>;
  return (
    <>
      {before !== undefined && <del>{brief(before)}</del>}
      <mark>{brief(value)}</mark>
    </>
  );
}

function Node({ name, value, before, depth = 0 }: TreeProps & { name: string }) {
  if (Array.isArray(value) && value.length <= INLINE && !value.some(isBranch)) {
    const dropped = Array.isArray(before) ? before.slice(value.length) : [];
    return (
      <div class="leaf">
        <span>{name}</span>[
        {value.map((item, i) => (
          <Scalar key={i} value={item} before={childOf(before, String(i))} />
        ))}
        {dropped.map((item, i) => (
          <del key={`gone ${i}`}>{brief(item)}</del>
        ))}
        ]
      </div>
    );
  }
  if (!isBranch(value)) {
    return (
      <div class="leaf">
        <span>{name}</span> <Scalar value={value} before={before} />
      </div>
    );
  }
  const changed = !same(value, before);
  return (
    <details open={changed || (depth < 2 && Object.keys(value).length <= 8)}>
      <summary class={classes(changed && "changed")}>
        {name} <small>{brief(value)}</small>
      </summary>
      <Tree value={value} before={before} depth={depth + 1} />
    </details>
  );
}

export function Tree({ value, before, depth }: TreeProps) {
  if (!isBranch(value)) return null;
  const nameOf = (key: string) => (Array.isArray(value) ? `[${key}]` : key);
  const gone = Object.keys(isBranch(before) ? before : {}).filter(
    (key) => !Object.hasOwn(value, key),
  );
  return (
    <div class="tree">
      {Object.entries(value).map(([key, child]) => (
        <Node
          key={key}
          name={nameOf(key)}
          value={child}
          before={childOf(before, key)}
          depth={depth}
        />
      ))}
      {gone.map((key) => (
        <div key={key} class="leaf">
          <del>{nameOf(key)}</del> <small>is gone</small>
        </div>
      ))}
    </div>
  );
}
