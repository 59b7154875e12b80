// The frames that pages are made of.

import type { ComponentChildren } from "preact";
import { useEffect, useId, useLayoutEffect, useRef } from "preact/hooks";
import { classes } from "../lib/format";
import type { Task } from "../lib/load";
import { hasUnsaved, mayDiscard } from "../lib/unsaved";
import { IconButton } from "./icon";

export function PageHead(props: {
  title: string;
  about?: ComponentChildren;
  children?: ComponentChildren;
}) {
  useEffect(() => {
    document.title = `${props.title} · Scoresheet`;
  }, [props.title]);
  return (
    <header class="page-head">
      <div class="grow">
        <h1>{props.title}</h1>
        <div class="about">{props.about}</div>
      </div>
      <div class="row">{props.children}</div>
    </header>
  );
}

export function Card(props: {
  title: string;
  tools?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}) {
  const id = useId();
  return (
    <section class={classes("card", props.class)} aria-labelledby={id}>
      <header>
        <h2 id={id}>{props.title}</h2>
        {props.tools}
      </header>
      {props.children}
    </section>
  );
}

/** A modal window. The browser keeps the focus inside it, and Escape closes it. */
export function Dialog(props: {
  title: string;
  shape?: "wide" | "drawer";
  onClose: () => void;
  children: ComponentChildren;
}) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  const close = () => dialog.current && mayDiscard(dialog.current) && props.onClose();
  const guard = (event: Event) => {
    const own = (event.target as Element).closest("dialog");
    if (!own || own !== dialog.current || !hasUnsaved(own)) return;
    event.preventDefault();
    close();
  };
  return (
    <dialog
      ref={dialog}
      class={props.shape}
      aria-label={props.title}
      onClose={props.onClose}
      onCancel={guard}
      // A browser lets a page refuse only the first of two cancels in a row.
      onKeyDown={(event) => event.key === "Escape" && guard(event)}
    >
      <header>
        <h2>{props.title}</h2>
        <IconButton icon="close" label="Close" onClick={close} />
      </header>
      {props.children}
    </dialog>
  );
}

/** Stop stands beside the button that starts the work, where a double click cannot land on it. */
export function RunButton(props: { label: string; task: Task; onRun: () => void }) {
  const { busy, stop } = props.task;
  return (
    <div class="row">
      <button class="primary" aria-busy={busy} onClick={() => busy || props.onRun()}>
        {props.label}
      </button>
      {busy && <button onClick={stop}>Stop</button>}
    </div>
  );
}

export function Tabs(props: {
  label: string;
  current: string;
  tabs: { id: string; name: string; href: string }[];
}) {
  return (
    <nav class="tabs" aria-label={props.label}>
      {props.tabs.map(({ id, name, href }) => (
        <a key={id} href={href} aria-current={id === props.current ? "page" : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}

export type Tone = "good" | "bad" | "warn" | "live";

export function Tag({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={classes("tag", tone)}>{children}</span>;
}

/** A figure, with the interval that follows it in brackets set small. */
function Figure({ text }: { text: string }) {
  const [figure, interval] = text.split(/ (?=\()/);
  return (
    <>
      {figure} {interval && <small>{interval}</small>}
    </>
  );
}

export function KeyFigures({ facts }: { facts: [string, ComponentChildren][] }) {
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === "string" ? <Figure text={value} /> : value}</dd>
        </div>
      ))}
    </dl>
  );
}

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ComponentChildren;
  numeric?: boolean;
}

/** At phone width each row becomes a block, and its cells are labelled. */
export function Table<Row>(props: { label: string; rows: Row[]; columns: Column<Row>[] }) {
  const align = (column: Column<Row>) => (column.numeric ? "numeric" : undefined);
  return (
    <div class="table" tabIndex={0}>
      <table aria-label={props.label}>
        <thead>
          <tr>
            {props.columns.map((column) => (
              <th key={column.name} scope="col" class={align(column)}>
                {column.name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map((row, index) => (
            <tr key={index}>
              {props.columns.map((column) => (
                <td key={column.name} data-name={column.name} class={align(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Asks before something that cannot be taken back. */
export function Confirm(props: {
  question: string;
  consequence: string;
  yes: string;
  onYes: () => void;
  onClose: () => void;
}) {
  const agree = () => {
    props.onClose();
    props.onYes();
  };
  return (
    <Dialog title={props.question} onClose={props.onClose}>
      <p>{props.consequence}</p>
      <div class="row">
        <button class="danger" onClick={agree}>
          {props.yes}
        </button>
        <button onClick={props.onClose}>Cancel</button>
      </div>
    </Dialog>
  );
}
