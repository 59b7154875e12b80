// The page's place is its address's fragment: "#/matches/m1?turn=3". It never reaches the server.

import { useEffect, useState } from "preact/hooks";

export interface Route {
  path: string[];
  query: URLSearchParams;
}

export type Query = Record<string, string | number | undefined>;

const CHANGED = "hashchange";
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
  history.replaceState(null, "", href(path, { ...Object.fromEntries(query), ...changes }));
  dispatchEvent(new Event(CHANGED));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    update();
    addEventListener(CHANGED, update);
    return () => removeEventListener(CHANGED, update);
  }, []);
  return route;
}

/** A whole number from the address, or undefined if it is anything else. */
export function wholeNumber(text: string | null | undefined): number | undefined {
  return text && /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}
