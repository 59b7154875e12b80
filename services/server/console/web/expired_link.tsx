// Whoever was sent a link to a replay has no token of their own to sign in with.

import { Reason } from "@proto/v1/error_pb";
import { reasonOf } from "./api/client";
import { storedToken } from "./api/token";
import { Empty } from "./ui/states";

/** Whether the token is a spectator's for one match. An expired one cannot ask the server. */
export function cameByLink(): boolean {
  try {
    const payload = storedToken().split(".")[1] ?? "";
    const text = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    const claims = JSON.parse(text) as { role?: unknown; match?: unknown };
    return claims.role === "spectator" && claims.match !== undefined;
  } catch {
    return false;
  }
}

export const isExpiredLink = (error: unknown) =>
  error !== undefined && reasonOf(error) === Reason.TOKEN_EXPIRED && cameByLink();

export const LINK_EXPIRED = "This link has expired";
export const ASK_AGAIN = "Ask whoever shared it for a new one.";

export function ExpiredLink() {
  return <Empty title={LINK_EXPIRED}>{ASK_AGAIN}</Empty>;
}
