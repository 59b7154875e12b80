import { useLayoutEffect, useRef } from "preact/hooks";

/** Listens for keys pressed anywhere on the page. */
export function useKeys(listener: (event: KeyboardEvent) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const relay = (event: KeyboardEvent) => latest.current(event);
    addEventListener("keydown", relay);
    return () => removeEventListener("keydown", relay);
  }, []);
}

/** The letter pressed with Ctrl or Cmd, in lower case. */
export function shortcut(event: KeyboardEvent): string | undefined {
  return (event.ctrlKey || event.metaKey) && !event.altKey ? event.key.toLowerCase() : undefined;
}
