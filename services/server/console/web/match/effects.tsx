import type { Effect } from "@proto/v1/event_pb";
import type { Match } from "@proto/v1/match_pb";
import type { Catalogue } from "../api/catalogue";
import { hasCustomView } from "../games";
import { classes, detailText, exact, words } from "../lib/format";
import { withNames } from "./words";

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

/** A built-in game's line names seats and sources as the API does. A studio's is left as it is. */
function lineOf({ description, kind, source }: Effect, match: Match, catalogue: Catalogue): string {
  if (!description) return `${words(kind)}: ${source}`;
  if (!hasCustomView(match.game)) return description;
  const name = source.includes("_") ? catalogue.find(source)?.name : undefined;
  return withNames(match, name ? description.replace(source, name) : description);
}

export function Effects(props: {
  match: Match;
  catalogue: Catalogue;
  effects: Effect[];
  details?: boolean;
}) {
  const { match, catalogue, effects, details } = props;
  return (
    <ol class="effects">
      {effects.map((effect, index) => (
        <li key={index} class={classes(TONES.get(effect.kind))}>
          {lineOf(effect, match, catalogue)}
          {details && <small class="details">{detailsOf(effect).join(" · ")}</small>}
        </li>
      ))}
    </ol>
  );
}
