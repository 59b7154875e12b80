import { useState } from "preact/hooks";
import type { JsonObject } from "../../lib/json";
import { NumberField } from "../../ui/fields";

interface TimeControl {
  minutes?: number;
  seconds?: number;
}

const MOST_MS = 2 ** 32 - 1;

function setupOf({ minutes, seconds }: TimeControl): JsonObject | Error {
  if (minutes === undefined && seconds === undefined) return {};
  const [initial, added] = [Math.round((minutes ?? 0) * 60_000), Math.round((seconds ?? 0) * 1000)];
  if (initial <= 0) return new Error("A clock needs more than 0 minutes a side.");
  if (added < 0) return new Error("The seconds added a move cannot be negative.");
  if (Math.max(initial, added) > MOST_MS) return new Error("A clock holds at most 49 days.");
  return { clock: { initial_ms: initial, increment_ms: added } };
}

/** A new match's time control. */
export function ClockFields({ onChange }: { onChange: (setup: JsonObject | Error) => void }) {
  const [control, setControl] = useState<TimeControl>({});
  const change = (changes: TimeControl) => {
    const changed = { ...control, ...changes };
    setControl(changed);
    onChange(setupOf(changed));
  };
  return (
    <>
      <NumberField
        label="Minutes a side"
        hint="Leave both empty for no clock."
        value={control.minutes}
        onChange={(minutes) => change({ minutes })}
      />
      <NumberField
        label="Seconds added a move"
        value={control.seconds}
        onChange={(seconds) => change({ seconds })}
      />
    </>
  );
}
