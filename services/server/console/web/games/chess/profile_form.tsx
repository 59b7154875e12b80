import { toJson } from "@bufbuild/protobuf";
import { type Profile, ProfileSchema } from "@proto/chess/v1/chess_pb";
import { useLayoutEffect, useState } from "preact/hooks";
import { type JsonObject, typed } from "../../lib/json";
import { Checkbox } from "../../ui/fields";
import { Card } from "../../ui/layout";
import type { FormProps } from "../game";
import { CustomList } from "./custom_list";
import type { Editing } from "./editing";
import { InstanceBoard } from "./instance_board";
import { LayerList } from "./layer_list";
import { type Modifiers, phrases } from "./modifiers";
import { TypeList } from "./type_list";

const PRESETS = {
  "piece-hp": "Every piece starts with 2 HP.",
  "short-range": "Rooks, bishops and queens slide 3 squares.",
  "first-blood": "No check. Kings have +2 HP, and losing yours loses.",
};

function Presets({ editing: { profile, prefix, edit } }: { editing: Editing }) {
  const set = (preset: string, on: boolean) => {
    const others = profile.presets.filter((other) => other !== preset);
    edit({ presets: on ? [...others, preset] : others });
  };
  return (
    <Card title="Presets">
      <div class="stack tight" data-path={`${prefix}presets`}>
        {Object.entries(PRESETS).map(([preset, hint]) => (
          <Checkbox
            key={preset}
            label={preset}
            hint={hint}
            checked={profile.presets.includes(preset)}
            onChange={(on) => set(preset, on)}
          />
        ))}
      </div>
    </Card>
  );
}

export function ChessProfileForm(form: FormProps) {
  const [copied, copy] = useState<Modifiers>();
  const [chosen, open] = useState<number>();
  useLayoutEffect(() => {
    const index = /^layers\[(\d+)]/.exec(form.jump?.path ?? "")?.[1];
    open(index === undefined ? undefined : Number(index));
  }, [form.jump]);

  const whole = typed(ProfileSchema, form.profile);
  const editWhole = (changes: Partial<Profile>, field?: string) => {
    const json = toJson(ProfileSchema, { ...whole, ...changes }, { useProtoFieldName: true });
    form.onChange(json as JsonObject, field);
  };
  const { layers } = whole;
  const editing: Editing = {
    profile: whole,
    prefix: "",
    customNames: [...layers, whole].flatMap(({ custom }) => custom.map(({ name }) => name)),
    edit: editWhole,
    copied,
    copy,
  };
  const layer = chosen === undefined ? undefined : layers[chosen]; // An undo may have removed it.
  if (chosen !== undefined && layer) {
    editing.profile = layer;
    editing.prefix = `layers[${chosen}].`;
    editing.edit = (changes, field) =>
      editWhole({ layers: layers.with(chosen, { ...layer, ...changes }) }, field);
  }
  return (
    <div class="halves">
      <div class="stack">
        <LayerList
          layers={layers}
          saved={form.saved}
          open={layer && chosen}
          onOpen={open}
          onChange={(changed, field) => editWhole({ layers: changed }, field)}
        />
        <Presets editing={editing} />
        <TypeList editing={editing} />
        <CustomList editing={editing} />
      </div>
      <div class="stack">
        <InstanceBoard editing={editing} form={form} />
        <p class="quiet" role="status">
          {copied && `On the clipboard: ${phrases(copied).join(", ")}`}
        </p>
      </div>
    </div>
  );
}
