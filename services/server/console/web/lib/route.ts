// The page's place is its address's fragment: "#/matches/m1?turn=3". It never reaches the server.

import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { hasUnsaved, mayDiscard } from "./unsaved";

export interface Route {
  path: string[];
  query: URLSearchParams;
}

export type Query = Record<string, string | number | undefined>;

const CHANGED = "hashchange";
const SETTLE_MS = 120;
const SHARE_PREFIX = "#profile=";

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // A stray "%" is left for the server to refuse, by name.
  }
}

export function currentRoute(): Route {
  const { hash } = location;
  if (hash.startsWith(SHARE_PREFIX)) {
    return { path: ["profiles"], query: new URLSearchParams({ shared: hash }) };
  }
  const [path = "", ...query] = hash.slice(1).split("?");
  return {
    path: path.split("/").filter(Boolean).map(decode),
    query: new URLSearchParams(query.join("?")),
  };
}

/** Empty values are left out of the query. */
export function href(path: string[], query: Query = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== "") search.set(name, String(value));
  }
  const text = search.toString();
  return `#/${path.map(encodeURIComponent).join("/")}${text && "?"}${text}`;
}

export const replayHref = (match: string, turn?: number, viewer?: string) =>
  href(["matches", match], { turn, viewer });

/** The whole address of a fragment, to give to someone else. */
export const absolute = (fragment: string) => new URL(fragment, location.href).href;

export function go(fragment: string): void {
  location.hash = fragment;
}

/** Changes part of the query, without adding a step to the browser's history. */
export function amend(changes: Query): void {
  const { path, query } = currentRoute();
  history.replaceState(history.state, "", href(path, { ...Object.fromEntries(query), ...changes }));
  dispatchEvent(new Event(CHANGED));
}

const memory = () => (history.state ?? {}) as Record<string, number | undefined>;

/** Keeps a number with this step of the browser's history, for when Back returns to it. */
export const remember = (name: string, value: number) =>
  history.replaceState({ ...memory(), [name]: value }, "");

export const recall = (name: string) => memory()[name] ?? 0;

/** The current route. Leaving one that holds unsaved work takes the user's consent. */
export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const abort = new AbortController();
    const update = (event?: Event) => {
      if (event instanceof HashChangeEvent && !mayDiscard())
        history.pushState(null, "", event.oldURL);
      setRoute(currentRoute());
    };
    update();
    addEventListener(CHANGED, update, abort);
    addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault(), abort);
    return () => abort.abort();
  }, []);
  return route;
}

/**
 * Parts of the query that change with every key. Browsers rate-limit changes to the address, so it
 * follows once they settle.
 */
export function useSettledQuery({
  query,
}: Route): [(name: string) => string, (changes: Query) => void] {
  const [pending, setPending] = useState<Query>();
  useLayoutEffect(() => {
    if (!pending) return undefined;
    const abort = new AbortController();
    const settle = () => {
      amend(pending);
      setPending((now) => (now === pending ? undefined : now));
    };
    const timer = setTimeout(settle, SETTLE_MS);
    // A click may leave the page. But a render in the middle of one would undo a checkbox's tick.
    const onClick = ({ target }: Event) => {
      if (!(target instanceof HTMLInputElement)) settle();
    };
    addEventListener("click", onClick, { capture: true, signal: abort.signal });
    addEventListener("popstate", () => setPending(undefined), abort);
    return () => {
      clearTimeout(timer);
      abort.abort();
    };
  }, [pending]);
  return [
    (name) => String((pending && name in pending ? pending[name] : query.get(name)) ?? ""),
    (changes) => setPending((now) => ({ ...now, ...changes })),
  ];
}

/** A whole number from the address, or undefined if it is anything else. */
export function wholeNumber(text: string | null | undefined): number | undefined {
  return text && /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}
