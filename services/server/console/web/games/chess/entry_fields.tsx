// The modifiers of one row or square.

import { create } from "@bufbuild/protobuf";
import { Affects, type Aura, AuraSchema, CaptureFlag, Promotion } from "@proto/chess/v1/chess_pb";
import { Checkbox, NumberField, Select } from "../../ui/fields";
import type { Modifiers } from "./modifiers";
import { Compass, Numbers, options, toggled, whole } from "./value_fields";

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

const NEW_AURA = create(AuraSchema, { radius: 1, affects: Affects.ALLIES });

interface Props {
  entry: Modifiers;
  path: string;
  customNames: string[];
  onChange: (changes: Partial<Modifiers>, field?: string) => void;
}

function AuraFields({ aura, ...props }: Props & { aura: Aura }) {
  const path = `${props.path}.aura`;
  const onChange = (changes: Partial<Aura>, field?: string) =>
    props.onChange({ aura: { ...aura, ...changes } }, field && `aura ${field}`);
  return (
    <div class="entry-fields lent" role="group" aria-label="Aura" data-path={path}>
      <b>Its aura</b>
      <Numbers values={aura} path={path} onChange={onChange} />
      <Compass values={aura} path={path} onChange={onChange} />
      <div class="stack tight">
        <NumberField
          label="Radius"
          path={`${path}.radius`}
          value={aura.radius}
          onChange={(radius) => onChange({ radius: whole(radius) ?? 0 }, "radius")}
        />
        <Select
          label="Affects"
          path={`${path}.affects`}
          value={aura.affects}
          options={options(Affects, [Affects.ALLIES, Affects.ENEMIES, Affects.ALL], aura.affects)}
          onChange={(affects) => onChange({ affects })}
        />
      </div>
    </div>
  );
}

export function EntryFields(props: Props) {
  const { entry, path, onChange } = props;
  // The reserved flag does nothing, so it is shown only to be cleared.
  const flags = FLAGS.filter(
    ([flag]) => flag !== CaptureFlag.EN_PASSANT || entry.captureFlags.includes(flag),
  );
  return (
    <div class="entry-fields">
      <Numbers values={entry} path={path} onChange={onChange}>
        <Select
          label="Promotion"
          path={`${path}.promotion`}
          value={entry.promotion ?? Promotion.UNSPECIFIED}
          options={PROMOTIONS}
          onChange={(value) =>
            onChange({ promotion: value === Promotion.UNSPECIFIED ? undefined : value })
          }
        />
      </Numbers>
      <Compass values={entry} path={path} onChange={onChange} />
      <fieldset data-path={`${path}.capture_flags`}>
        <legend>Captures</legend>
        {flags.map(([flag, label]) => (
          <Checkbox
            key={flag}
            label={label}
            checked={entry.captureFlags.includes(flag)}
            onChange={() => onChange({ captureFlags: toggled(entry.captureFlags, flag) })}
          />
        ))}
      </fieldset>
      <fieldset data-path={`${path}.modifiers`}>
        <legend>Abilities</legend>
        <Checkbox
          label="Has an aura"
          checked={entry.aura !== undefined}
          onChange={(on) => onChange({ aura: on ? NEW_AURA : undefined })}
        />
        {[...new Set([...props.customNames, ...entry.modifiers])].map((name) => (
          <Checkbox
            key={name}
            label={name}
            checked={entry.modifiers.includes(name)}
            onChange={() => onChange({ modifiers: toggled(entry.modifiers, name) })}
          />
        ))}
      </fieldset>
      {entry.aura && <AuraFields {...props} aura={entry.aura} />}
    </div>
  );
}
