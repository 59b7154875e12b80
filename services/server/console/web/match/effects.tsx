import type { Effect } from "@proto/v1/event_pb";
import { classes, detailText, exact, words } from "../lib/format";

const TONES = new Map(
  Object.entries({
    relic_effect: "relic",
    relic_blocked: "blocked",
    damage: "harm",
    capture: "harm",
    fell: "harm",
    eliminated: "harm",
    heal: "help",
    absorb: "help",
    gained: "help",
  }),
);

function detailsOf({ kind, seat, value, fractionalValue, details }: Effect): string[] {
  const size = fractionalValue ?? value;
  return [
    words(kind),
    ...details.map(detailText),
    ...(seat === undefined ? [] : [`seat ${seat}`]),
    ...(size ? [`value ${exact(size)}`] : []),
  ];
}

export function Effects({ effects, details }: { effects: Effect[]; details?: boolean }) {
  return (
    <ol class="effects">
      {effects.map((effect, index) => (
        <li key={index} class={classes(TONES.get(effect.kind))}>
          {effect.description || `${words(effect.kind)}: ${effect.source}`}
          {details && <small class="details">{detailsOf(effect).join(" · ")}</small>}
        </li>
      ))}
    </ol>
  );
}
