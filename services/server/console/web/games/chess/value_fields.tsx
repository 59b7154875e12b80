// The fields that an entry, an aura and a timed grant have in common.

import { Direction } from "@proto/chess/v1/chess_pb";
import type { ComponentChildren } from "preact";
import { capital, wordFor } from "../../lib/format";
import { NumberField } from "../../ui/fields";
import { Icon } from "../../ui/icon";
import { DIRECTION_NAMES, type Values } from "./modifiers";

/** Row by row, each with its arrow's angle from the right. */
const COMPASS: [Direction, number][] = [
  [Direction.DIAGONAL_FL, -135],
  [Direction.FORWARD, -90],
  [Direction.DIAGONAL_FR, -45],
  [Direction.LEFT, 180],
  [Direction.RIGHT, 0],
  [Direction.DIAGONAL_BL, 135],
  [Direction.BACKWARD, 90],
  [Direction.DIAGONAL_BR, 45],
];

const INT32_MAX = 2 ** 31 - 1;

/** Whatever is typed must fit the message. Whether it is in range is for the rules to say. */
export const whole = (value: number | undefined, scale = 1) =>
  value && Math.max(-INT32_MAX, Math.min(INT32_MAX, Math.round(value * scale)));

export const toggled = <T,>(list: T[], value: T) =>
  list.includes(value) ? list.filter((other) => other !== value) : [...list, value];

/** A value that a loaded profile lacks is offered too, so that the menu shows it. */
export const options = <T extends number>(names: Record<number, string>, values: T[], current: T) =>
  [...new Set([...values, current])].map((value): [T, string] => [
    value,
    capital(wordFor(names, value)),
  ]);

interface Props {
  values: Values;
  path: string;
  onChange: (changes: Partial<Values>, field?: string) => void;
}

export function Compass({ values, path, onChange }: Props) {
  return (
    <fieldset data-path={`${path}.directions`}>
      <legend>Extra steps</legend>
      <div class="compass">
        {COMPASS.map(([direction, angle]) => (
          <button
            key={direction}
            type="button"
            class="square"
            style={{ "--angle": `${angle}deg` }}
            aria-label={`Step ${DIRECTION_NAMES[direction] ?? ""}`}
            aria-pressed={values.directions.includes(direction)}
            onClick={() => onChange({ directions: toggled(values.directions, direction) })}
          >
            <Icon name="forward" />
          </button>
        ))}
      </div>
    </fieldset>
  );
}

/** `children` are more fields for the same row. */
export function Numbers(props: Props & { noRange?: boolean; children?: ComponentChildren }) {
  const { values, path, onChange } = props;
  const resistance = values.damageResistancePermille;
  return (
    <div class="numbers">
      <NumberField
        label="HP bonus"
        path={`${path}.hp_bonus`}
        value={values.hpBonus}
        onChange={(value) => onChange({ hpBonus: whole(value) }, "hp")}
      />
      {!props.noRange && (
        <NumberField
          label="Range bonus"
          path={`${path}.range_bonus`}
          value={values.rangeBonus}
          onChange={(value) => onChange({ rangeBonus: whole(value) }, "range")}
        />
      )}
      <NumberField
        label="Resistance, 0–1"
        path={`${path}.damage_resistance_permille`}
        step={0.05}
        value={resistance && resistance / 1000}
        onChange={(value) =>
          onChange({ damageResistancePermille: whole(value, 1000) }, "resistance")
        }
      />
      {props.children}
    </div>
  );
}
