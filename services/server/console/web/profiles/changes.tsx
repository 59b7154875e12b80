import { gameOf } from "../games";
import { count, fieldName } from "../lib/format";
import { type JsonObject, leaves } from "../lib/json";

const LISTED = 30;

function described(game: string, profile: JsonObject): Map<string, string> {
  const lines = gameOf(game).describeProfile?.(profile);
  return new Map(
    lines ?? leaves(profile).map(([path, value]) => [fieldName(path), JSON.stringify(value)]),
  );
}

/** How one profile differs from another, in words. */
export function ProfileChanges(props: {
  game: string;
  from: JsonObject;
  to: JsonObject;
  none?: string;
}) {
  const [from, to] = [described(props.game, props.from), described(props.game, props.to)];
  const changed = [...new Set([...to.keys(), ...from.keys()])].filter(
    (name) => from.get(name) !== to.get(name),
  );
  if (changed.length === 0) return <p class="quiet">{props.none ?? "Nothing changes."}</p>;
  const line = (name: string) => (
    <li key={name}>
      <span>{name}: </span>
      {from.has(name) && <del>{from.get(name)}</del>} <b>{to.get(name)}</b>
    </li>
  );
  return (
    <>
      <ul class="changes">{changed.slice(0, LISTED).map(line)}</ul>
      {changed.length > LISTED && (
        <details>
          <summary>{count(changed.length - LISTED, "more change")}</summary>
          <ul class="changes">{changed.slice(LISTED).map(line)}</ul>
        </details>
      )}
    </>
  );
}
