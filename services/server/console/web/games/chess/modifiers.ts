// A profile's entries, as the editor reads, words and pastes them.

import {
  CaptureFlag,
  Direction,
  type InstanceEntry,
  ProfileSchema,
  Promotion,
} from "@proto/chess/v1/chess_pb";
import { capital, signed, wordFor } from "../../lib/format";
import { type JsonObject, typed } from "../../lib/json";
import { type Figure, figureName } from "./board";

/** What both kinds of entry hold. */
export type Modifiers = Omit<InstanceEntry, "$typeName" | "$unknown" | "square">;

export const NO_MODIFIERS: Modifiers = { directions: [], captureFlags: [] };

export const DIRECTION_NAMES: Record<number, string> = {
  [Direction.FORWARD]: "forward",
  [Direction.BACKWARD]: "backward",
  [Direction.LEFT]: "left",
  [Direction.RIGHT]: "right",
  [Direction.DIAGONAL_FL]: "forward left",
  [Direction.DIAGONAL_FR]: "forward right",
  [Direction.DIAGONAL_BL]: "backward left",
  [Direction.DIAGONAL_BR]: "backward right",
};

export function phrases(entry: Modifiers): string[] {
  const { hpBonus, rangeBonus, promotion, damageResistancePermille: resistance } = entry;
  return [
    hpBonus !== undefined && `${signed(hpBonus)} HP`,
    rangeBonus !== undefined && `${signed(rangeBonus)} range`,
    resistance !== undefined && `resistance ${resistance / 1000}`,
    promotion !== undefined && `promotion: ${wordFor(Promotion, promotion)}`,
    ...entry.directions.map((direction) => `steps ${wordFor(DIRECTION_NAMES, direction)}`),
    ...entry.captureFlags.map((flag) => wordFor(CaptureFlag, flag)),
  ].filter((phrase) => phrase !== false);
}

/** Each modifier in `copied` replaces the one of its kind. The other kinds stay. */
export function pasted(onto: Modifiers, copied: Modifiers): Modifiers {
  return {
    hpBonus: copied.hpBonus ?? onto.hpBonus,
    rangeBonus: copied.rangeBonus ?? onto.rangeBonus,
    damageResistancePermille: copied.damageResistancePermille ?? onto.damageResistancePermille,
    promotion: copied.promotion ?? onto.promotion,
    directions: copied.directions.length ? copied.directions : onto.directions,
    captureFlags: copied.captureFlags.length ? copied.captureFlags : onto.captureFlags,
  };
}

export const typeName = (figure: Figure) => `${capital(figureName(figure))}s`;

export function describeProfile(json: JsonObject): [string, string][] {
  const profile = typed(ProfileSchema, json);
  const given = new Map<string, string[]>();
  const give = (subject: string, more: string[]) => {
    if (more.length) given.set(subject, [...(given.get(subject) ?? []), ...more]);
  };
  give("Name", profile.name ? [profile.name] : []);
  give("Presets", profile.presets);
  for (const entry of profile.perType) give(typeName(entry), phrases(entry));
  for (const entry of profile.perInstance) give(`The piece from ${entry.square}`, phrases(entry));
  return [...given].map(([subject, all]) => [subject, all.join(", ")]);
}
