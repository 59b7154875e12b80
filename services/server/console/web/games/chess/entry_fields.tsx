// The six modifiers of one row or square.

import { CaptureFlag, Direction, Promotion } from "@proto/chess/v1/chess_pb";
import { Checkbox, NumberField, Select } from "../../ui/fields";
import { Icon } from "../../ui/icon";
import { DIRECTION_NAMES, type Modifiers } from "./modifiers";

const PROMOTIONS: [Promotion, string][] = [
  [Promotion.UNSPECIFIED, "Any"],
  [Promotion.QUEEN, "Queen"],
  [Promotion.ROOK, "Rook"],
  [Promotion.BISHOP, "Bishop"],
  [Promotion.KNIGHT, "Knight"],
  [Promotion.DISABLED, "Disabled"],
];

const FLAGS: [CaptureFlag, string][] = [
  [CaptureFlag.CAN_CAPTURE_OWN, "Can capture own"],
  [CaptureFlag.CANNOT_BE_CAPTURED, "Cannot be captured"],
  [CaptureFlag.EN_PASSANT, "En passant (reserved)"],
];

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
const whole = (value: number | undefined, scale = 1) =>
  value && Math.max(-INT32_MAX, Math.min(INT32_MAX, Math.round(value * scale)));

const toggled = <T,>(list: T[], value: T) =>
  list.includes(value) ? list.filter((other) => other !== value) : [...list, value];

interface Props {
  entry: Modifiers;
  path: string;
  onChange: (changes: Partial<Modifiers>, field?: string) => void;
}

function Compass({ entry, path, onChange }: Props) {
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
            aria-pressed={entry.directions.includes(direction)}
            onClick={() => onChange({ directions: toggled(entry.directions, direction) })}
          >
            <Icon name="forward" />
          </button>
        ))}
      </div>
    </fieldset>
  );
}

export function EntryFields(props: Props) {
  const { entry, path, onChange } = props;
  const resistance = entry.damageResistancePermille;
  return (
    <div class="entry-fields">
      <div class="numbers">
        <NumberField
          label="HP bonus"
          path={`${path}.hp_bonus`}
          value={entry.hpBonus}
          onChange={(value) => onChange({ hpBonus: whole(value) }, "hp")}
        />
        <NumberField
          label="Range bonus"
          path={`${path}.range_bonus`}
          value={entry.rangeBonus}
          onChange={(value) => onChange({ rangeBonus: whole(value) }, "range")}
        />
        <NumberField
          label="Resistance, 0–1"
          path={`${path}.damage_resistance_permille`}
          step={0.05}
          value={resistance && resistance / 1000}
          onChange={(value) =>
            onChange({ damageResistancePermille: whole(value, 1000) }, "resistance")
          }
        />
        <Select
          label="Promotion"
          path={`${path}.promotion`}
          value={entry.promotion ?? Promotion.UNSPECIFIED}
          options={PROMOTIONS}
          onChange={(value) =>
            onChange({ promotion: value === Promotion.UNSPECIFIED ? undefined : value })
          }
        />
      </div>
      <Compass {...props} />
      <fieldset data-path={`${path}.capture_flags`}>
        <legend>Captures</legend>
        {FLAGS.map(([flag, label]) => (
          <Checkbox
            key={flag}
            label={label}
            checked={entry.captureFlags.includes(flag)}
            onChange={() => onChange({ captureFlags: toggled(entry.captureFlags, flag) })}
          />
        ))}
      </fieldset>
    </div>
  );
}
