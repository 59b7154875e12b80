// Labelled inputs.

import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { classes } from "../lib/format";
import { Icon } from "./icon";

interface LabelProps {
  label: string;
  hint?: string;
  class?: string;
  /** Its place in a profile, by which a problem finds it. */
  path?: string;
}

function Field(props: LabelProps & { children: (id: string) => ComponentChildren }) {
  const id = useId();
  return (
    <div class={classes("field", props.class)} data-path={props.path}>
      <label for={id}>{props.label}</label>
      {props.children(id)}
      {props.hint && <small>{props.hint}</small>}
    </div>
  );
}

interface TextProps extends LabelProps {
  value: string;
  onChange: (value: string) => void;
  placeholder?: string;
  required?: boolean;
}

const textAttributes = ({ value, onChange, placeholder, required }: TextProps) => ({
  value,
  placeholder,
  required,
  autocomplete: "off",
  onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
});

export function TextField(
  props: TextProps & {
    type?: "search" | "password" | "number" | "date" | "datetime-local";
    suggestions?: string[];
  },
) {
  return (
    <Field {...props}>
      {(id) => (
        <>
          <input
            id={id}
            type={props.type ?? "text"}
            list={props.suggestions && `${id}-list`}
            {...textAttributes(props)}
          />
          {props.suggestions && (
            <datalist id={`${id}-list`}>
              {props.suggestions.map((text) => (
                <option key={text} value={text} />
              ))}
            </datalist>
          )}
        </>
      )}
    </Field>
  );
}

export function TextArea(props: TextProps & { rows?: number; code?: boolean }) {
  return (
    <Field {...props}>
      {(id) => (
        <textarea
          id={id}
          rows={props.rows ?? 3}
          class={props.code ? "code" : undefined}
          spellcheck={!props.code}
          {...textAttributes(props)}
        />
      )}
    </Field>
  );
}

export function NumberField(
  props: LabelProps & {
    value: number | string | undefined;
    onChange: (value: number | undefined, text: string) => void;
    step?: number;
  },
) {
  // What is half typed, such as "-" or "0.", stays visible for as long as it means the value.
  const [typed, setTyped] = useState<{ text: string; value?: number }>();
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const value = currentTarget.value === "" ? undefined : currentTarget.valueAsNumber;
    setTyped({ text: currentTarget.value, value });
    props.onChange(value, currentTarget.value);
  };
  const unfinished = typed && (typed.value === undefined || typed.value === props.value);
  return (
    <Field {...props}>
      {(id) => (
        <input
          id={id}
          type="number"
          step={props.step}
          value={unfinished ? typed.text : String(props.value ?? "")}
          onInput={onInput}
          onBlur={() => setTyped(undefined)}
          onKeyDown={(event) => (event.ctrlKey || event.metaKey) && setTyped(undefined)}
        />
      )}
    </Field>
  );
}

/** These keys step through turns, so one pressed out of habit must not change a menu. */
const SIDEWAYS = /^Arrow(Left|Right)$/;
/** Every key that changes a closed menu. Space, Enter and Alt+Down open it. */
const CHOOSING = /^(Arrow.+|Page.+|Home|End|\S)$/u;

export function Select<T extends string | number>(
  props: LabelProps & {
    value: T;
    options: [T, string][];
    onChange: (value: T) => void;
    /** A choice may show secrets, so it is made only from the open menu. */
    guarded?: boolean;
  },
) {
  const ignoreStrayKey = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if ((props.guarded ? CHOOSING : SIDEWAYS).test(event.key)) event.preventDefault();
  };
  const choose = ({ currentTarget }: { currentTarget: HTMLSelectElement }) => {
    const option = props.options[currentTarget.selectedIndex];
    if (option) props.onChange(option[0]);
  };
  return (
    <Field {...props}>
      {(id) => (
        <select id={id} value={props.value} onChange={choose} onKeyDown={ignoreStrayKey}>
          {props.options.map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

/** Options for a Select, after one for "" that makes no choice. */
export function optionsOrAny(ids: string[], nameOf: (id: string) => string, any = "Any") {
  return ["", ...ids].map((id): [string, string] => [id, id ? nameOf(id) : any]);
}

export function Checkbox(
  props: LabelProps & { checked: boolean; onChange: (checked: boolean) => void },
) {
  return (
    <label class={classes("check", props.class)} data-path={props.path}>
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      <span>
        {props.label}
        {props.hint && <small>{props.hint}</small>}
      </span>
    </label>
  );
}

export function LinkField({ link, ...props }: LabelProps & { link: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState<string>();
  const copy = async () => {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(link);
      setCopied(link);
    } catch {
      // A page without TLS has no clipboard. The link is selected, for Ctrl+C.
    }
  };
  return (
    <Field {...props}>
      {(id) => (
        <div class="row nowrap">
          <input id={id} ref={input} class="grow" readOnly value={link} />
          <button type="button" onClick={() => void copy()}>
            <Icon name={copied === link ? "tick" : "copy"} />
            {copied === link ? "Copied" : "Copy"}
          </button>
        </div>
      )}
    </Field>
  );
}

export function Form(props: {
  class?: string;
  /** It holds work that leaving would lose. */
  unsaved?: boolean;
  onSubmit: () => void;
  children: ComponentChildren;
}) {
  const submit = (event: Event) => {
    event.preventDefault();
    props.onSubmit();
  };
  return (
    <form
      class={props.class ?? "stack"}
      data-unsaved={props.unsaved || undefined}
      onSubmit={submit}
    >
      {props.children}
    </form>
  );
}
