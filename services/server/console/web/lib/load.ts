// Hooks that tie calls to the life of a component.

import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { isRecoverable, needsToken, useRecovery } from "./recovery";
import { recall, remember } from "./route";

export interface Loaded<T> {
  /** The latest value. It stays while the next one loads, so that nothing flickers. */
  value?: T;
  error?: unknown;
  loading: boolean;
  reload: () => void;
}

/**
 * Calls `load` whenever `keys` change. A call that is superseded or unmounted is aborted. After an
 * outage or an expired token it is made again, and until then the value for these keys stays.
 */
export function useLoad<T>(load: (signal: AbortSignal) => Promise<T>, keys: unknown[]): Loaded<T> {
  const [attempt, setAttempt] = useState(0);
  const [result, setResult] = useState<{ value?: T; error?: unknown; keys?: unknown[] }>({});
  const wanted = [...keys, attempt];
  useEffect(() => {
    const abort = new AbortController();
    const fail = (error: unknown) =>
      setResult((last) => {
        const stays =
          isRecoverable(error) && keys.every((key, i) => Object.is(key, last.keys?.[i]));
        return { value: stays ? last.value : undefined, error, keys: wanted };
      });
    load(abort.signal).then(
      (value) => abort.signal.aborted || setResult({ value, keys: wanted }),
      (error: unknown) => abort.signal.aborted || fail(error),
    );
    return () => abort.abort();
    // eslint-disable-next-line react-hooks/exhaustive-deps -- The caller names them.
  }, wanted);
  const loading = !result.keys?.every((key, i) => Object.is(key, wanted[i]));
  const reload = useCallback(() => setAttempt((count) => count + 1), []);
  useRecovery(loading ? undefined : result.error, reload);
  return { value: result.value, error: loading ? undefined : result.error, loading, reload };
}

export interface Task {
  /** Does nothing while an earlier piece of work is under way. */
  run: (work: (signal: AbortSignal) => Promise<unknown>) => void;
  stop: () => void;
  busy: boolean;
  error?: unknown;
}

/** For work that the user starts. It is aborted when the component unmounts. */
export function useTask(): Task {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  const running = useRef<AbortController>();
  const stop = useCallback(() => running.current?.abort(), []);
  useEffect(() => stop, [stop]);
  useRecovery(state.error, () => {
    const news = needsToken(state.error) ? "You are signed in again" : "The server is back";
    setState({ busy: false, error: new Error(`${news}. Try that once more.`) });
  });

  const run: Task["run"] = (work) => {
    if (running.current) return;
    const abort = (running.current = new AbortController());
    const finish = (error?: unknown) => {
      running.current = undefined;
      setState({ busy: false, error: abort.signal.aborted ? undefined : error });
    };
    setState({ busy: true });
    work(abort.signal).then(() => finish(), finish);
  };
  return { run, stop, ...state };
}

/** Resolves after a time, or at once when aborted. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", done);
  });
}

interface Page<T> {
  items: T[];
  missed: string[];
  nextCursor: string;
}

export interface Paged<T> extends Loaded<T[]> {
  /** The matches that the server could not read for the pages so far. */
  missed: string[];
  /** Set if there is another page. */
  more?: () => void;
  fetching: Task;
}

const joined = <T>(first: Page<T>, next: Page<T>): Page<T> => ({
  items: [...first.items, ...next.items],
  missed: [...first.missed, ...next.missed],
  nextCursor: next.nextCursor,
});

/** A list that grows a page at a time, and keeps its length for Back. Empty pages are skipped. */
export function usePages<Reply extends { nextCursor: string; missedMatches?: string[] }, T>(
  fetchPage: (cursor: string, signal: AbortSignal) => Promise<Reply>,
  itemsOf: (reply: Reply) => T[],
  keys: unknown[],
): Paged<T> {
  const filled = async (cursor: string, signal: AbortSignal): Promise<Page<T>> => {
    const reply = await fetchPage(cursor, signal);
    const { nextCursor, missedMatches: missed = [] } = reply;
    const page = { items: itemsOf(reply), missed, nextCursor };
    return page.items.length || !nextCursor ? page : joined(page, await filled(nextCursor, signal));
  };
  const name = `rows ${keys.join()}`;
  const first = useLoad(async (signal) => {
    let page = await filled("", signal);
    while (page.nextCursor && page.items.length < recall(name))
      page = joined(page, await filled(page.nextCursor, signal));
    return page;
  }, keys);
  const [grown, setGrown] = useState<{ from: Page<T>; list: Page<T> }>();
  const fetching = useTask();

  const from = first.loading ? undefined : first.value;
  const list = grown && grown.from === from ? grown.list : from;
  const paged = { ...first, value: list?.items, missed: list?.missed ?? [], fetching };
  if (!from || !list?.nextCursor) return paged;
  const more = () =>
    fetching.run(async (signal) => {
      const page = await filled(list.nextCursor, signal);
      remember(name, list.items.length + page.items.length);
      setGrown({ from, list: joined(list, page) });
    });
  return { ...paged, more };
}
