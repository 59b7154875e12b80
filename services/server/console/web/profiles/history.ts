import { useRef, useState } from "preact/hooks";
import { same } from "../lib/json";

const STEPS = 50;

export interface History<T> {
  value: T;
  /** Edits of one `field` are a single step, until `seal` or any other change. */
  set: (value: T, field?: string) => void;
  seal: () => void;
  /** Drops every step, and keeps the value. */
  forget: () => void;
  undo?: () => void;
  redo?: () => void;
}

export function useHistory<T>(initial: T): History<T> {
  const [{ past, value, future }, setState] = useState({
    past: [] as T[],
    value: initial,
    future: [] as T[],
  });
  const open = useRef<string>();
  const move = (past: T[], value: T, future: T[], field?: string) => {
    open.current = field;
    setState({ past: past.slice(-STEPS), value, future });
  };
  const [last, next] = [past.at(-1), future[0]];
  return {
    value,
    set: (changed, field) => {
      if (same(changed, value)) return;
      move(
        field !== undefined && field === open.current ? past : [...past, value],
        changed,
        [],
        field,
      );
    },
    seal: () => (open.current = undefined),
    forget: () => setState((state) => ({ past: [], value: state.value, future: [] })),
    undo: last === undefined ? undefined : () => move(past.slice(0, -1), last, [value, ...future]),
    redo: next === undefined ? undefined : () => move([...past, value], next, future.slice(1)),
  };
}
