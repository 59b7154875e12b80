// The custom modifiers that a profile or a layer defines.

import { create } from "@bufbuild/protobuf";
import {
  type CustomModifier,
  CustomModifierSchema,
  Target,
  TimedGrantSchema,
  Trigger,
} from "@proto/chess/v1/chess_pb";
import { range } from "../../lib/format";
import { NumberField, Select, TextField } from "../../ui/fields";
import { Icon, IconButton } from "../../ui/icon";
import { Card } from "../../ui/layout";
import type { Editing } from "./editing";
import type { Modifiers, Values } from "./modifiers";
import { Compass, Numbers, options, whole } from "./value_fields";

const TRIGGERS = [
  Trigger.MOVE,
  Trigger.ATTACK,
  Trigger.ATTACKED,
  Trigger.CAPTURE,
  Trigger.CAPTURED,
];
const TARGETS = [Target.SELF, Target.OTHER, Target.ADJACENT_ALLIES, Target.ADJACENT_ENEMIES];

/** What a modifier starts with when it is set to do each thing. */
const EFFECTS = {
  Heal: { effect: { case: "healMilli", value: 500 }, durationTurns: 0 },
  Damage: { effect: { case: "damageMilli", value: 500 }, durationTurns: 0 },
  Grant: {
    effect: { case: "grant", value: create(TimedGrantSchema, { hpBonus: 1 }) },
    durationTurns: 2,
  },
  Nothing: { effect: { case: undefined }, durationTurns: 0 },
} satisfies Record<string, Partial<CustomModifier>>;

type EffectName = keyof typeof EFFECTS;
const EFFECT_NAMES = Object.keys(EFFECTS) as EffectName[];

interface RowProps {
  custom: CustomModifier;
  path: string;
  change: (changes: Partial<CustomModifier>, field?: string) => void;
}

function EffectFields({ custom: { effect, durationTurns }, path, change }: RowProps) {
  if (effect.case === undefined) return null;
  if (effect.case !== "grant") {
    return (
      <NumberField
        label="Hit points"
        path={`${path}.${effect.case === "healMilli" ? "heal_milli" : "damage_milli"}`}
        step={0.1}
        value={effect.value / 1000}
        onChange={(hp) => change({ effect: { ...effect, value: whole(hp, 1000) ?? 0 } }, "amount")}
      />
    );
  }
  const grant = {
    values: effect.value,
    path: `${path}.grant`,
    onChange: (changes: Partial<Values>, field?: string) =>
      change({ effect: { ...effect, value: { ...effect.value, ...changes } } }, field),
  };
  return (
    <div class="entry-fields lent" data-path={grant.path}>
      <Numbers {...grant} noRange>
        <NumberField
          label="Lasts, turns"
          path={`${path}.duration_turns`}
          value={durationTurns}
          onChange={(turns) => change({ durationTurns: whole(turns) ?? 0 }, "duration")}
        />
      </Numbers>
      <Compass {...grant} />
    </div>
  );
}

function Behaviour(props: RowProps) {
  const { custom, path, change } = props;
  const does = EFFECT_NAMES.find((name) => EFFECTS[name].effect.case === custom.effect.case);
  const offered = EFFECT_NAMES.filter((name) => name !== "Nothing" || name === does);
  return (
    <div class="entry-fields">
      <div class="numbers">
        <Select
          label="On"
          value={custom.on}
          options={options(Trigger, TRIGGERS, custom.on)}
          onChange={(on) => change({ on })}
        />
        <Select
          label="Target"
          path={`${path}.target`}
          value={custom.target}
          options={options(Target, TARGETS, custom.target)}
          onChange={(target) => change({ target })}
        />
        <Select
          label="Does"
          value={does ?? "Nothing"}
          options={offered.map((name): [EffectName, string] => [name, name])}
          onChange={(name) => change(EFFECTS[name])}
        />
        <NumberField
          label="Cooldown, turns"
          path={`${path}.cooldown_turns`}
          value={custom.cooldownTurns}
          onChange={(turns) => change({ cooldownTurns: whole(turns) ?? 0 }, "cooldown")}
        />
      </div>
      <EffectFields {...props} />
    </div>
  );
}

function Row(props: { editing: Editing; custom: CustomModifier; index: number }) {
  const { custom, index } = props;
  const { profile, prefix, customNames, edit } = props.editing;
  const path = `${prefix}custom[${index}]`;

  /** Puts `next` in its place. The entries that name it follow, unless it has a namesake. */
  const replace = (next: CustomModifier[], field?: string) => {
    const only = customNames.indexOf(custom.name) === customNames.lastIndexOf(custom.name);
    const follow = <Entry extends Modifiers>(entry: Entry): Entry => ({
      ...entry,
      modifiers: entry.modifiers.flatMap((name) =>
        only && name === custom.name ? next.map((one) => one.name) : [name],
      ),
    });
    const changes = {
      custom: profile.custom.toSpliced(index, 1, ...next),
      perType: profile.perType.map(follow),
      perInstance: profile.perInstance.map(follow),
    };
    edit(changes, field && path + field);
  };
  const change: RowProps["change"] = (changes, field) =>
    replace([{ ...custom, ...changes }], field);
  return (
    <div class="entry" role="group" aria-label={`Modifier ${custom.name}`} data-path={path}>
      <div class="row nowrap bottom">
        <TextField
          label="Modifier's name"
          class="grow"
          path={`${path}.name`}
          value={custom.name}
          onChange={(name) => change({ name }, "name")}
        />
        <IconButton icon="trash" label="Remove" onClick={() => replace([])} />
      </div>
      <Behaviour custom={custom} path={path} change={change} />
    </div>
  );
}

export function CustomList({ editing }: { editing: Editing }) {
  const { profile, prefix, customNames, edit } = editing;
  const add = () => {
    const name = range(customNames.length + 1)
      .map((i) => `custom-${i + 1}`)
      .find((candidate) => !customNames.includes(candidate));
    const fields = { name, on: Trigger.CAPTURE, target: Target.SELF, ...EFFECTS.Heal };
    edit({ custom: [...profile.custom, create(CustomModifierSchema, fields)] });
  };
  return (
    <Card
      title="Custom modifiers"
      tools={
        <button onClick={add}>
          <Icon name="plus" />
          Add a modifier
        </button>
      }
    >
      <div class="stack" data-path={`${prefix}custom`}>
        {profile.custom.length === 0 && (
          <p class="quiet">
            Define what follows a move or an attack, then tick it in a row or a square.
          </p>
        )}
        {profile.custom.map((custom, index) => (
          <Row key={index} editing={editing} custom={custom} index={index} />
        ))}
      </div>
    </Card>
  );
}
