// What a page shows in place of its content. Each says what to do next.

import { Code, ConnectError } from "@connectrpc/connect";
import { type ComponentChildren, Fragment } from "preact";
import { embedded } from "../api/token";
import type { Loaded, Paged } from "../lib/load";
import { capital } from "../lib/format";
import { isOffline } from "../lib/recovery";

const UNREACHABLE = "Check that the server is running, then try again.";
// A frame has no way to sign in: its token comes from the page around it.
const RELOAD_HOST = "Reload the page, or ask whoever runs it for a new link to this replay.";
const ADVICE: Partial<Record<Code, string>> = {
  [Code.NotFound]: "Check the spelling, or find it in the list.",
  [Code.OutOfRange]: "Choose an earlier turn.",
  [Code.Unauthenticated]: embedded ? RELOAD_HOST : "Sign in again with a fresh token.",
  [Code.PermissionDenied]: embedded ? RELOAD_HOST : "Sign in with a token whose role allows it.",
  [Code.Unavailable]: UNREACHABLE,
  [Code.DataLoss]: "Verify the match under Audit to find where it is damaged.",
};

function explain(error: unknown): { cause: string; advice?: string } {
  if (isOffline(error)) return { cause: "The server cannot be reached.", advice: UNREACHABLE };
  const { rawMessage, code } = ConnectError.from(error);
  // A message may begin with a field's name, whose spelling matters.
  const cause = /^\S*[:._]/.test(rawMessage) ? rawMessage : capital(rawMessage);
  return { cause, advice: ADVICE[code] };
}

export function Failure({ error, retry }: { error: unknown; retry?: () => void }) {
  if (error === undefined) return null;
  const { cause, advice } = explain(error);
  return (
    <div class="notice bad" role="alert">
      <div class="grow">
        <strong>{cause}</strong>
        {advice && <p>{advice}</p>}
      </div>
      {retry && <button onClick={retry}>Try again</button>}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function NotAllowed() {
  return (
    <Empty title="Your role may not use this page">
      Choose another from the menu, or sign in with a token whose role allows it.
    </Empty>
  );
}

export function Await<T>(props: {
  loaded: Loaded<T>;
  what: string;
  children: (value: T) => ComponentChildren;
}) {
  const { value, error, reload } = props.loaded;
  return (
    <>
      <Failure error={error} retry={reload} />
      {value !== undefined && <Fragment key="value">{props.children(value)}</Fragment>}
      {value === undefined && error === undefined && (
        <p class="loading" role="status">
          Loading {props.what}…
        </p>
      )}
    </>
  );
}

/** The end of a list: what it had to leave out, and its next page. */
export function More<T>({ list }: { list: Paged<T> }) {
  return (
    <>
      {list.missed.length > 0 && (
        <div class="notice bad" role="alert">
          <div class="grow">
            <strong>Left out as unreadable: {list.missed.join(", ")}</strong>
            <p>{ADVICE[Code.DataLoss]}</p>
          </div>
        </div>
      )}
      <NextPage list={list} />
    </>
  );
}

function NextPage<T>({ list }: { list: Paged<T> }) {
  if (!list.more) return null;
  return (
    <div class="more">
      <Failure error={list.fetching.error} />
      <button onClick={list.more} aria-busy={list.fetching.busy}>
        Show more
      </button>
    </div>
  );
}
