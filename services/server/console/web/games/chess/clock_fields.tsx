import { useState } from "preact/hooks";
import type { JsonObject } from "../../lib/json";
import { NumberField } from "../../ui/fields";

interface TimeControl {
  minutes?: number;
  seconds?: number;
}

/** A new match's time control. Whether it is in range is for the rules to say. */
export function ClockFields({ onChange }: { onChange: (setup: JsonObject) => void }) {
  const [control, setControl] = useState<TimeControl>({});
  const change = (changes: TimeControl) => {
    const { minutes, seconds } = { ...control, ...changes };
    setControl({ minutes, seconds });
    const clock = {
      initial_ms: Math.round((minutes ?? 0) * 60_000),
      increment_ms: Math.round((seconds ?? 0) * 1000),
    };
    onChange(minutes === undefined && seconds === undefined ? {} : { clock });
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
