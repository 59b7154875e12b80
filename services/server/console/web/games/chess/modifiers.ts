// A profile's entries, as the editor reads, words and pastes them.

import {
  Affects,
  CaptureFlag,
  type CustomModifier,
  Direction,
  type InstanceEntry,
  type Profile,
  ProfileSchema,
  Promotion,
  Target,
  Trigger,
} from "@proto/chess/v1/chess_pb";
import { capital, fieldWords, signed, wordFor } from "../../lib/format";
import { type JsonObject, typed } from "../../lib/json";
import { type Figure, figureName } from "./board";

/** What both kinds of entry hold. */
export type Modifiers = Omit<InstanceEntry, "$typeName" | "$unknown" | "square">;

/** What an entry, an aura and a timed grant all may hold. */
export type Values = Pick<
  Modifiers,
  "hpBonus" | "rangeBonus" | "damageResistancePermille" | "directions"
>;

export const NO_MODIFIERS: Modifiers = { directions: [], captureFlags: [], modifiers: [] };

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

export function phrases(values: Values & Partial<Modifiers>): string[] {
  const entry = { ...NO_MODIFIERS, ...values };
  const { hpBonus, rangeBonus, promotion, aura, damageResistancePermille: resistance } = entry;
  return [
    hpBonus !== undefined && `${signed(hpBonus)} HP`,
    rangeBonus !== undefined && `${signed(rangeBonus)} range`,
    resistance !== undefined && `resistance ${resistance / 1000}`,
    promotion !== undefined && `promotion: ${wordFor(Promotion, promotion)}`,
    ...entry.directions.map((direction) => `steps ${wordFor(DIRECTION_NAMES, direction)}`),
    ...entry.captureFlags.map((flag) => wordFor(CaptureFlag, flag)),
    aura !== undefined &&
      `aura for ${wordFor(Affects, aura.affects)} within ${aura.radius} (${phrases(aura).join(", ")})`,
    ...entry.modifiers,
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
    aura: copied.aura ?? onto.aura,
    modifiers: copied.modifiers.length ? copied.modifiers : onto.modifiers,
  };
}

export const typeName = (figure: Figure) => `${capital(figureName(figure))}s`;

export const layerName = (layer: Profile, index: number) => layer.name || `Layer ${index + 1}`;

const PATH = /^(?:layers\[(\d+)]\.?)?((\w+)\[(\d+)]\.?)?(.*)$/;

function entryName({ perType, perInstance, custom }: Profile, list: string, index: number) {
  if (list === "per_type") return perType[index] && typeName(perType[index]);
  if (list === "per_instance") return perInstance[index] && `square ${perInstance[index].square}`;
  return list === "custom" ? custom[index]?.name : undefined;
}

/** "per_type[0].aura" is "White pawns · aura". */
export function nameField(path: string, json: JsonObject): string {
  const [, layerIndex, entry = "", list = "", index, field = ""] = PATH.exec(path) ?? [];
  const whole = typed(ProfileSchema, json);
  const layer = layerIndex ? whole.layers[Number(layerIndex)] : undefined;
  const name = entryName(layer ?? whole, list, Number(index));
  const parts = [
    layer && layerName(layer, Number(layerIndex)),
    name,
    fieldWords(name ? field : entry + field),
  ];
  return parts.filter(Boolean).join(" · ");
}

function customPhrases({ on, target, effect, ...turns }: CustomModifier): string[] {
  const does =
    effect.case === "grant"
      ? `${phrases(effect.value).join(", ")} for ${turns.durationTurns} turns`
      : `${effect.case === "healMilli" ? "heal" : "damage"} ${(effect.value ?? 0) / 1000} HP`;
  const cooldown = turns.cooldownTurns ? [`cooldown ${turns.cooldownTurns}`] : [];
  return [`on ${wordFor(Trigger, on)}`, `to ${wordFor(Target, target)}`, does, ...cooldown];
}

export function describeProfile(json: JsonObject): [string, string][] {
  const profile = typed(ProfileSchema, json);
  const given = new Map<string, string[]>();
  const give = (subject: string, more: string[]) => {
    if (more.length) given.set(subject, [...(given.get(subject) ?? []), ...more]);
  };
  const describe = ({ presets, custom, perType, perInstance }: Profile, where = "") => {
    give(`Presets${where}`, presets);
    for (const one of custom) give(`Modifier "${one.name}"${where}`, customPhrases(one));
    for (const entry of perType) give(typeName(entry) + where, phrases(entry));
    for (const entry of perInstance) give(`The piece from ${entry.square}${where}`, phrases(entry));
  };
  give("Name", profile.name ? [profile.name] : []);
  give("Layers", profile.layers.map(layerName));
  profile.layers.forEach((layer, index) => describe(layer, ` in ${layerName(layer, index)}`));
  describe(profile);
  return [...given].map(([subject, all]) => [subject, all.join(", ")]);
}

export const changesRules = (json: JsonObject) =>
  describeProfile(json).some(([subject]) => subject !== "Name" && subject !== "Layers");
