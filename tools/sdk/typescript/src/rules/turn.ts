// One call of a hook, against a `ctx` that does what the server's does.

import { canonicalJson } from "../client/json.js";
import type { Dice, Drawn } from "./dice.js";
import { withMatchGlobals } from "./globals.js";
import type { Ctx, Effect, ReadCtx, Result } from "./types.js";

const MOST_TIMER_MS = 366 * 24 * 3_600_000;
const FAULTS = [TypeError, RangeError, ReferenceError, SyntaxError, URIError];

/** The rules said no, and nothing has changed. Any other error is a mistake in them. */
export class Refusal extends Error {
  override readonly name = "Refusal";
}

/** The rules rolled, and there is no seed to roll from. */
export class NoDice extends Error {}

/** All that a turn leaves. A later one starts from a copy. */
export interface Position {
  turn: number;
  now: number;
  sender: ReadCtx["sender"];
  /** As JSON, which is how the server keeps it between calls. */
  state: string;
  drawn: Drawn;
  /** In the order of firing. */
  timers: readonly { name: string; due: number }[];
  eliminated: readonly number[];
  effects: Effect[];
  result?: Result;
}

/** What stays the same from turn to turn. */
export interface Table {
  seats: number;
  profile: object;
  dice?: Dice;
}

/** A copy as the server would hand it to the rules: with its keys sorted. */
export function normalise<T>(value: T, name: string): T {
  return JSON.parse(canonicalJson(value, name)) as T;
}

/** Objects are merged by key, null changes nothing, and any other value replaces the base's. */
export function overlay(patch: unknown, base: unknown): unknown {
  const isObject = (value: unknown): value is Record<string, unknown> =>
    typeof value === "object" && value !== null && !Array.isArray(value);
  if (!isObject(patch) || !isObject(base)) return patch ?? base;
  const merged = Object.keys(patch).map((key) => [key, overlay(patch[key], base[key])]);
  return { ...base, ...Object.fromEntries(merged) };
}

function requireWhole(value: number, least: number, most: number, what: string): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  throw new RangeError(`${what} must be a whole number from ${least} to ${most}, not ${value}`);
}

function readCtx<Profile>(table: Table, { turn, now, sender }: Position): ReadCtx<Profile> {
  const profile = normalise(table.profile, "profile") as Profile;
  return { seats: table.seats, profile, turn, now, sender };
}

/** Calls a hook that may only read. */
export function ask<Profile, T>(
  table: Table,
  position: Position,
  hook: (ctx: ReadCtx<Profile>) => T,
): T {
  const noRolls = () => {
    throw new TypeError("only init, apply, onTimer and onLeave may call Math.random");
  };
  const result = withMatchGlobals(position.now, noRolls, () => hook(readCtx(table, position)));
  return normalise(JSON.parse(JSON.stringify(result ?? null)) as T, "result");
}

function turnCtx<Profile>(
  table: Table,
  next: Position,
  stop: (error: Error) => never,
): Ctx<Profile> {
  const clearTimer = (name: string) => {
    next.timers = next.timers.filter((timer) => timer.name !== name);
  };
  return {
    ...readCtx(table, next),
    random: (stream, sides) => {
      requireWhole(sides, 1, 2 ** 32 - 1, "the number of sides");
      return 1 + (table.dice?.below(next.drawn, stream, sides) ?? stop(new NoDice()));
    },
    emit: (effect) => next.effects.push(normalise(effect, "effect")),
    setTimer: (name, ms) => {
      requireWhole(ms, 1, MOST_TIMER_MS, "a timer's milliseconds");
      clearTimer(name);
      next.timers = [...next.timers, { name, due: next.now + ms }].sort((a, b) => a.due - b.due);
    },
    clearTimer,
    eliminate: (seat) => {
      requireWhole(seat, 0, table.seats - 1, "a seat");
      if (!next.eliminated.includes(seat)) next.eliminated = [...next.eliminated, seat];
    },
    retract: (turn) => requireWhole(turn, 1, next.turn - 1, "the turn to retract"),
    finish: (result = {}) => {
      if (next.result) stop(new TypeError("ctx.finish has been called already"));
      next.result = normalise(result, "result");
    },
    reject: (message) => stop(new Refusal(message)),
  };
}

function asRefusal(error: unknown): unknown {
  if (typeof error === "string") return new Refusal(error);
  const refuses = error instanceof Error && !FAULTS.some((fault) => error instanceof fault);
  return refuses ? new Refusal(error.message, { cause: error }) : error;
}

/** Calls a hook that gives the next state, and returns the position after it. */
export function takeTurn<Profile>(
  table: Table,
  last: Position,
  { now, sender }: Pick<Position, "now" | "sender">,
  hook: (state: never, ctx: Ctx<Profile>) => unknown,
): Position {
  const drawn = new Map(last.drawn);
  const next: Position = { ...last, turn: last.turn + 1, now, sender, drawn, effects: [] };
  // On the server these end the call, whatever the rules catch.
  const stops: Error[] = [];
  const ctx = turnCtx<Profile>(table, next, (error) => {
    stops.push(error);
    throw error;
  });
  const below = (bound: number) => ctx.random("random", bound) - 1;
  const fraction = () => (below(2 ** 26) * 2 ** 27 + below(2 ** 27)) / 2 ** 53;

  let state: unknown = JSON.parse(last.state);
  try {
    state = withMatchGlobals(now, fraction, () => hook(state as never, ctx)) ?? state;
  } catch (error) {
    throw stops[0] ?? asRefusal(error);
  }
  if (stops[0]) throw stops[0];
  if (!canonicalJson(state, "state").startsWith("{")) throw new TypeError("state is not an object");
  return { ...next, state: JSON.stringify(state), timers: next.result ? [] : next.timers };
}

/** The position that a turn of that number starts from, if all that is known is the state. */
export function positionBefore(turn: number, state: unknown): Position {
  const empty = { drawn: new Map(), timers: [], eliminated: [], effects: [] };
  // A view from the client has a bigint where the rules had a number past 2^53.
  const text = JSON.stringify(state, (_, value: unknown) =>
    typeof value === "bigint" ? Number(value) : value,
  );
  return { ...empty, turn: turn - 1, now: 0, sender: "server", state: text };
}
