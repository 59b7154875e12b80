// Pieces that several games' views share.

import type { ComponentChildren } from "preact";
import type { Catalogue } from "../api/catalogue";
import { classes } from "../lib/format";
import { Value } from "../ui/values";

/** A relic, a rune or the like, with its rule as a tooltip. */
export function Item(props: {
  id: string;
  catalogue: Catalogue;
  fresh?: boolean;
  children?: ComponentChildren;
}) {
  const rule = props.catalogue.find(props.id)?.description;
  return (
    <li class={classes("item", props.fresh && "fresh")} title={rule}>
      {props.catalogue.nameOf(props.id)}
      {props.children}
    </li>
  );
}

export function ItemList(props: { name: string; children: ComponentChildren[] }) {
  return (
    <div class="shelf">
      <h3>{props.name}</h3>
      {props.children.length ? <ul>{props.children}</ul> : <span class="quiet">None</span>}
    </div>
  );
}

/** Named numbers of one thing, marked where they differ from a turn ago. */
export function Stats<T>(props: {
  now: T;
  before: T | undefined;
  stats: Record<string, (of: T) => number>;
}) {
  return (
    <dl class="stats">
      {Object.entries(props.stats).map(([name, read]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <Value now={read(props.now)} before={props.before && read(props.before)} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
