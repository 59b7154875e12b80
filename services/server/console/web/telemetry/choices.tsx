// The fields that choose which figures are shown.

import { useLayoutEffect, useState } from "preact/hooks";
import { capital, title } from "../lib/format";
import { go } from "../lib/route";
import { Checkbox, Form, optionsOrAny, Select, TextField } from "../ui/fields";
import { METRICS, ORIGINS, type Selection, statsHref } from "./stats";

const RELIC_EFFECT = "relic_effect";

/** What is typed applies only when it is sent, since half a condition or date would start a scan. */
function TypedChoices({ selection }: { selection: Selection }) {
  const { by, where, before, after, first_day, last_day } = selection;
  const [typed, setTyped] = useState({ by, where, before, after, first_day, last_day });
  useLayoutEffect(
    () => setTyped({ by, where, before, after, first_day, last_day }),
    [by, where, before, after, first_day, last_day],
  );
  const field = (name: keyof typeof typed) => ({
    class: name.endsWith("_day") ? undefined : "long",
    value: typed[name],
    onChange: (value: string) => setTyped({ ...typed, [name]: value }),
  });
  const side = "A profile id, a version or FIRST..LAST";
  const applied = Object.entries(typed).every(
    ([name, text]) => text === selection[name as keyof Selection],
  );
  return (
    <>
      <Form class="card filters" onSubmit={() => go(statsHref(selection, typed))}>
        {selection.view === "compare" && (
          <>
            <TextField label="Before" placeholder={side} {...field("before")} />
            <TextField label="After" placeholder={side} {...field("after")} />
          </>
        )}
        <TextField
          label="Segment by"
          placeholder="seat.class, label.mode, setup.level"
          {...field("by")}
        />
        <TextField
          label="Where"
          placeholder="setup.level>=15, seat.class=knight"
          {...field("where")}
        />
        <TextField label="First day, in UTC" type="date" {...field("first_day")} />
        <TextField label="Last day" type="date" {...field("last_day")} />
        <button class="primary">Apply</button>
      </Form>
      {!applied && (
        <p class="notice warn" role="status">
          What you typed is not applied to the figures below. Press Apply.
        </p>
      )}
    </>
  );
}

export function Choices({ selection, kinds }: { selection: Selection; kinds: string[] }) {
  const field = (name: keyof Selection) => ({
    value: selection[name],
    onChange: (value: string) => go(statsHref(selection, { [name]: value })),
  });
  const others = [...new Set([selection.kind, ...kinds])].filter(
    (kind) => kind && kind !== RELIC_EFFECT,
  );
  return (
    <>
      <div class="card filters">
        <Select
          label="Origin"
          options={optionsOrAny([...ORIGINS.keys()], capital)}
          {...field("origin")}
        />
        {selection.view !== "pairs" && (
          <Select
            label="Kind of effect"
            options={optionsOrAny(others, title, title(RELIC_EFFECT))}
            {...field("kind")}
          />
        )}
        <Select
          label="Metric"
          options={optionsOrAny([...METRICS.keys()], capital, "Wins")}
          {...field("metric")}
        />
        <Checkbox
          label="Blend versions, profiles and bots"
          checked={Boolean(selection.merge)}
          onChange={(merge) => go(statsHref(selection, { merge: merge ? 1 : undefined }))}
        />
      </div>
      <TypedChoices selection={selection} />
    </>
  );
}
