import type { Effect } from "@proto/v1/event_pb";
import { classes, detailText, words } from "../lib/format";

const TONES = new Map(
  Object.entries({
    relic_effect: "relic",
    relic_blocked: "blocked",
    damage: "harm",
    capture: "harm",
    fell: "harm",
    heal: "help",
    absorb: "help",
    gained: "help",
  }),
);

export function Effects({ effects, details }: { effects: Effect[]; details?: boolean }) {
  return (
    <ol class="effects">
      {effects.map((effect, index) => (
        <li key={index} class={classes(TONES.get(effect.kind))}>
          {effect.description || `${words(effect.kind)}: ${effect.source}`}
          {details && (
            <small class="details">
              {[words(effect.kind), ...effect.details.map(detailText)].join(" · ")}
            </small>
          )}
        </li>
      ))}
    </ol>
  );
}
