import { toJson } from "@bufbuild/protobuf";
import { ProfileSchema } from "@proto/chess/v1/chess_pb";
import { useState } from "preact/hooks";
import { type JsonObject, typed } from "../../lib/json";
import { Checkbox } from "../../ui/fields";
import { Card } from "../../ui/layout";
import type { FormProps } from "../game";
import type { Editing } from "./editing";
import { InstanceBoard } from "./instance_board";
import { type Modifiers, phrases } from "./modifiers";
import { TypeList } from "./type_list";

const PRESETS = {
  "piece-hp": "Every piece starts with 2 HP.",
  "short-range": "Rooks, bishops and queens slide 3 squares.",
  "first-blood": "No check. Kings have +2 HP, and losing yours loses.",
};

function Presets({ editing: { profile, edit } }: { editing: Editing }) {
  const set = (preset: string, on: boolean) => {
    const others = profile.presets.filter((other) => other !== preset);
    edit({ presets: on ? [...others, preset] : others });
  };
  return (
    <Card title="Presets">
      <div class="stack tight" data-path="presets">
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
  const profile = typed(ProfileSchema, form.profile);
  const edit: Editing["edit"] = (changes, field) => {
    const json = toJson(ProfileSchema, { ...profile, ...changes }, { useProtoFieldName: true });
    form.onChange(json as JsonObject, field);
  };
  const editing = { profile, edit, copied, copy };
  return (
    <div class="halves">
      <div class="stack">
        <Presets editing={editing} />
        <TypeList editing={editing} />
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
