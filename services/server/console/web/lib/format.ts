// Values, worded for people.

import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { Detail } from "@proto/v1/event_pb";

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const EXACT_NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 9 });
const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const TIMES = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const number = (value: number | bigint) => NUMBERS.format(value);

/** A game's own number, to as many places as figures keep. Text is a decimal of any size. */
export const exact = (value: number | bigint | string) =>
  EXACT_NUMBERS.format(value as Intl.StringNumericLiteral);

const SUFFIXES: Partial<Record<Intl.LDMLPluralRule, string>> = { one: "st", two: "nd", few: "rd" };

export const ordinal = (place: number) => `${place}${SUFFIXES[ORDINALS.select(place)] ?? "th"}`;

/** "0:07", "1:05:00" or "3d 1:05:00". It reaches 0:00 only when no time is left. */
export function duration(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  const days = Math.floor(seconds / 86_400);
  const clock = new Date(seconds * 1000).toISOString().slice(11, 19);
  return days ? `${days}d ${clock.replace(/^0/, "")}` : clock.replace(/^(00:)?0?/, "");
}

export const signed = (value: number | bigint) => (value > 0 ? "+" : "") + number(value);

export const percent = (share: number) => `${number(Math.round(share * 1000) / 10)}%`;

export function count(value: number | bigint, one: string, many = `${one}s`): string {
  return `${number(value)} ${Number(value) === 1 ? one : many}`;
}

export const time = (at: Timestamp | undefined) => (at ? TIMES.format(timestampDate(at)) : "");

/** "SAFEGUARD_PRISM" and "safeguard-prism" are both "safeguard prism". */
export const words = (id: string) => id.replace(/[_-]/g, " ").toLowerCase();

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

const prose = (id: string) => words(id).replace(/\bhp\b/, "HP");

export const title = (id: string) => capital(prose(id));

/** A place in a profile: "per_type[0].hp_bonus" is "per type 1 · HP bonus". */
export const fieldWords = (path: string) =>
  prose(
    path
      .replace(/^layers\[/, "layer[")
      .replace(/\[(\d+)]/g, (_, index: string) => ` ${Number(index) + 1}`)
      .replaceAll(".", " · "),
  );

export const fieldName = (path: string) => capital(fieldWords(path));

/** The word for a value of a generated enum. */
export const wordFor = (names: Record<number, string>, value: number) =>
  words(names[value] ?? "unknown");

export const detailText = ({ name, value }: Detail) =>
  `${words(name)} ${String(value.value ?? "")}`;

export const classes = (...names: (string | false | undefined)[]) =>
  names.filter(Boolean).join(" ");

export const range = (length: number) => Array.from({ length }, (_, index) => index);
