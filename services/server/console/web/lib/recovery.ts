// The failures that pass: an outage, and a token that has expired.

import { Code, ConnectError } from "@connectrpc/connect";
import { useEffect, useRef } from "preact/hooks";

const PROBE_MS = 1500;

/** Events on the window: a call needs a new token, and there is one. */
export const TOKEN_REFUSED = "scoresheet:token-refused";
export const TOKEN_RENEWED = "scoresheet:token-renewed";

/** The browser's own failure to connect, which it words in many ways. */
export const isOffline = (error: unknown) => ConnectError.from(error).cause instanceof TypeError;

export const needsToken = (error: unknown) =>
  ConnectError.from(error).code === Code.Unauthenticated;

export const isRecoverable = (error: unknown) =>
  isOffline(error) || needsToken(error) || ConnectError.from(error).code === Code.Unavailable;

/** Calls `onRecovered` once the cause of `error` has gone, if it is one that passes. */
export function useRecovery(error: unknown, onRecovered: () => void): void {
  const latest = useRef(onRecovered);
  latest.current = onRecovered;
  useEffect(() => {
    if (error === undefined || !isRecoverable(error)) return undefined;
    const abort = new AbortController();
    const { signal } = abort;
    if (needsToken(error)) {
      addEventListener(TOKEN_RENEWED, () => latest.current(), { signal });
      dispatchEvent(new Event(TOKEN_REFUSED));
      return () => abort.abort();
    }
    const probe = async () => {
      const timeout = AbortSignal.timeout(4 * PROBE_MS);
      const reply = await fetch("icon.svg", { cache: "no-store", signal: timeout }).catch(
        () => undefined,
      );
      if (signal.aborted) return;
      if (reply?.ok) latest.current();
      else timer = setTimeout(() => void probe(), PROBE_MS);
    };
    let timer = setTimeout(() => void probe(), PROBE_MS);
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [error]);
}
