// A fighter's card, for the games that have fighters.

import type { ComponentChildren } from "preact";
import { classes, number } from "../lib/format";
import { Tag } from "../ui/layout";
import { HealthBar, Value } from "../ui/values";

export function Fighter(props: {
  name: string;
  emblem: ComponentChildren;
  life: number;
  maxLife: number;
  lifeBefore?: number;
  shield?: number;
  tag?: string;
  children: ComponentChildren;
}) {
  const { life, maxLife, lifeBefore } = props;
  return (
    <article class={classes("fighter", life === 0 && "fallen")} aria-label={props.name}>
      <header>
        <svg class="emblem" viewBox="0 0 32 32" aria-hidden="true">
          {props.emblem}
        </svg>
        <b>{props.name}</b>
        {life === 0 ? (
          <Tag tone="bad">Fallen</Tag>
        ) : (
          props.tag && <Tag tone="good">{props.tag}</Tag>
        )}
        <span class="life">
          <Value now={life} before={lifeBefore} /> <small>/ {number(maxLife)}</small>
        </span>
      </header>
      <HealthBar now={life} max={maxLife} before={lifeBefore} shield={props.shield} />
      {props.children}
    </article>
  );
}
