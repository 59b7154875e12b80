// The token lasts as long as its tab, so two tabs can sit in different seats.

import { currentRoute } from "../lib/route";

const KEY = "scoresheet.token";

/** Whether another site shows this page in a frame. */
export const embedded = window.top !== window;

/** A frame has only the token in its address: its tab may hold other frames, or a signed-in one's. */
export const storedToken = () =>
  (embedded ? currentRoute().query.get("token") : sessionStorage.getItem(KEY)) ?? "";

export function storeToken(token: string): void {
  if (token) sessionStorage.setItem(KEY, token);
  else sessionStorage.removeItem(KEY);
}
