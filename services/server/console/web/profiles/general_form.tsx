// A form for any game's profile, shaped like its default.

import { useState } from "preact/hooks";
import type { FormProps } from "../games/game";
import { classes, title } from "../lib/format";
import {
  childOf,
  childPath,
  exactNumber,
  isBranch,
  isNumber,
  isObject,
  type JsonObject,
  type JsonValue,
  leaves,
  parseObject,
  same,
} from "../lib/json";
import { Checkbox, NumberField, TextArea, TextField } from "../ui/fields";
import { Card } from "../ui/layout";
import { Failure } from "../ui/states";

const OPEN_UP_TO = 8; // A group with more values than this starts closed.

interface NodeProps<T = JsonValue> {
  path: string;
  value: T;
  standard: JsonValue | undefined;
  onChange: (value: JsonValue, field?: string) => void;
}

function Leaf({ label, path, value, standard, onChange }: NodeProps & { label: string }) {
  const edited = standard !== undefined && !same(value, standard);
  const field = {
    label,
    path,
    class: classes(edited && "edited"),
    hint: edited ? `Standard: ${JSON.stringify(standard)}` : undefined,
  };
  if (typeof value === "boolean")
    return <Checkbox {...field} checked={value} onChange={(checked) => onChange(checked)} />;
  if (isNumber(value)) {
    return (
      <NumberField
        {...field}
        value={typeof value === "number" ? value : JSON.stringify(value)}
        onChange={(typed, text) => typed !== undefined && onChange(exactNumber(typed, text), path)}
      />
    );
  }
  return (
    <TextField
      {...field}
      value={typeof value === "string" ? value : ""}
      onChange={(text) => onChange(text, path)}
    />
  );
}

function Group({ path, value, standard, onChange }: NodeProps<JsonObject | JsonValue[]>) {
  const children = Object.entries(value).map(([key, child]) => ({
    key,
    label: Array.isArray(value) ? `Number ${Number(key) + 1}` : title(key),
    path: childPath(path, value, key),
    value: child,
    standard: childOf(standard, key),
    onChange: (changed: JsonValue, field?: string) =>
      onChange(
        Array.isArray(value) ? value.with(Number(key), changed) : { ...value, [key]: changed },
        field,
      ),
  }));
  return (
    <>
      <div class="leaves">
        {children.map(
          ({ key, ...child }) => !isBranch(child.value) && <Leaf key={key} {...child} />,
        )}
      </div>
      {children.map(
        ({ key, label, value: branch, ...child }) =>
          isBranch(branch) && (
            <details
              key={key}
              class="group"
              role="group"
              aria-label={label}
              data-path={child.path}
              open={leaves(branch).length <= OPEN_UP_TO || undefined}
            >
              <summary class={classes(!same(branch, child.standard) && "changed")}>{label}</summary>
              <Group {...child} value={branch} />
            </details>
          ),
      )}
    </>
  );
}

/** For what no field can do, such as making a list longer. */
function AsJson({ profile, onChange }: FormProps) {
  const [typed, setTyped] = useState<{ text: string; means: JsonObject; error?: unknown }>();
  const current = typed?.means === profile ? typed : undefined;
  const edit = (text: string) => {
    try {
      const parsed = parseObject(text, "The profile");
      setTyped({ text, means: same(parsed, profile) ? profile : parsed });
      onChange(parsed, "json");
    } catch (error) {
      setTyped({ text, means: profile, error });
    }
  };
  return (
    <details>
      <summary>Edit it as JSON</summary>
      <TextArea
        label="Profile as JSON"
        class="unlabelled"
        code
        rows={14}
        value={current?.text ?? JSON.stringify(profile, null, 2)}
        onChange={edit}
      />
      <Failure error={current?.error} />
    </details>
  );
}

export function GeneralForm(form: FormProps) {
  const { profile, defaults } = form;
  return (
    <Card title="Numbers">
      {Object.keys(profile).length === 0 && (
        <p class="quiet">
          This game has nothing to tune. A script's numbers come from its default profile.
        </p>
      )}
      <Group
        path=""
        value={profile}
        standard={defaults}
        onChange={(value, field) => isObject(value) && form.onChange(value, field)}
      />
      <AsJson {...form} />
    </Card>
  );
}
