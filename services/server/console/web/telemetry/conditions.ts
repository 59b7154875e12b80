// Conditions and sides as people type them, which is as on the command line.

import { Condition_Operator as Operator } from "@proto/v1/stats_pb";

/** How a field that is absent is shown, and asked for. */
export const ABSENT = "(none)";

const OPERATORS = new Map([
  ["!=", Operator.NOT_EQUAL],
  ["<", Operator.LESS],
  ["<=", Operator.AT_MOST],
  [">", Operator.GREATER],
  [">=", Operator.AT_LEAST],
]);

export const listOf = (text: string) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

export const conditionsOf = (text: string) =>
  listOf(text).flatMap((test): { field: string; op?: Operator; value: string }[] => {
    const [, field, sign = "", value] =
      /^([^!<=>]+?)\s*([!<=>]=|[<=>])\s*([^<=>].*)$/.exec(test) ?? [];
    if (!field || !value) {
      throw new Error(`Expected a condition such as setup.ascension>=15, found "${test}".`);
    }
    const op = OPERATORS.get(sign);
    const [, least, most] = /^(-?\d+(?:\.\d+)?)?\.\.(-?\d+(?:\.\d+)?)?$/.exec(value) ?? [];
    if (op !== undefined || (!least && !most))
      return [{ field, op, value: value === ABSENT ? "" : value }];
    return [
      ...(least ? [{ field, op: Operator.AT_LEAST, value: least }] : []),
      ...(most ? [{ field, op: Operator.AT_MOST, value: most }] : []),
    ];
  });

/** A segment in the address is a query of its own, since its values may hold any text. */
export const segmentText = (segment: Record<string, string>) =>
  new URLSearchParams(Object.entries(segment).sort()).toString();

export const segmentOf = (text: string) =>
  [...new URLSearchParams(text)].map(([field, value]) => ({ field, value }));

export function sideOf(text: string) {
  const [firstDay, lastDay] = text.split("..");
  if (lastDay !== undefined) return { firstDay, lastDay };
  return /^([0-9a-f]{16}|swapped)$/.test(text) ? { profileId: text } : { version: text };
}
