// What is wrong with a profile, and the way to each field.

import type { ValidateProfileResponse } from "@proto/v1/rules_service_pb";
import { type Problem, Severity } from "@proto/v1/ruleset_pb";
import { capital } from "../lib/format";
import { type JsonObject, unpack } from "../lib/json";
import type { Loaded } from "../lib/load";
import { Tag } from "../ui/layout";
import { Failure } from "../ui/states";

/** The element for a path, or else for the nearest thing that contains it. */
export function fieldAt(form: HTMLElement, path: string): HTMLElement | undefined {
  const holds = (element: HTMLElement) => {
    const own = element.dataset.path ?? "";
    return path === own || path.startsWith(`${own}.`) || path.startsWith(`${own}[`);
  };
  return [...form.querySelectorAll<HTMLElement>("[data-path]")].findLast(holds);
}

export function jumpTo(form: HTMLElement, path: string): void {
  const field = fieldAt(form, path);
  for (
    let group = field?.closest("details");
    group;
    group = group.parentElement?.closest("details")
  )
    group.open = true;
  field?.scrollIntoView({ block: "center" });
  field
    ?.querySelector<HTMLElement>("input, select, textarea, button")
    ?.focus({ preventScroll: true });
}

interface Props {
  verdict: Loaded<ValidateProfileResponse>;
  nameOf: (path: string) => string;
  onFix: (profile: JsonObject) => void;
  onJump: (path: string) => void;
}

const THOUSANDTHS = /_(permille|milli)$/;

/** A form shows thousandths as a fraction, so the bounds that they break must be worded so too. */
function inFormUnits(text: string, { paths }: Problem): string {
  if (!paths.some((path) => THOUSANDTHS.test(path))) return text;
  return text.replace(/^-?\d+(?= is outside)|(?<=range |to )-?\d+/g, (size) =>
    String(Number(size) / 1000),
  );
}

function Line({ problem, verdict, nameOf, onFix, onJump }: Props & { problem: Problem }) {
  const { fix, paths } = problem;
  // A fix is a whole profile, so an outdated one would take back the latest edit.
  const applyFix = () => verdict.loading || onFix(unpack(fix?.profile));
  return (
    <li>
      {problem.severity === Severity.ERROR ? (
        <Tag tone="bad">Error</Tag>
      ) : (
        <Tag tone="warn">Warning</Tag>
      )}
      <span class="grow">{capital(inFormUnits(problem.message, problem))}</span>
      {paths.map((path) =>
        path.startsWith("setup") ? (
          <span key={path} class="quiet">
            Change the match's layout.
          </span>
        ) : (
          <button key={path} class="link" onClick={() => onJump(path)}>
            Go to {nameOf(path.replace(THOUSANDTHS, ""))}
          </button>
        ),
      )}
      {fix && (
        <button aria-disabled={verdict.loading} onClick={applyFix}>
          Fix: {inFormUnits(fix.description, problem)}
        </button>
      )}
    </li>
  );
}

export function Problems(props: Props) {
  const { value, error, loading, reload } = props.verdict;
  return (
    <section class="problems" aria-label="Problems" aria-live="polite" aria-busy={loading}>
      <Failure error={error} retry={reload} />
      {!value && error === undefined && <p class="quiet">Checking the profile…</p>}
      {value?.problems.length === 0 && <p class="fine">No problems.</p>}
      <ul>
        {value?.problems.map((problem, index) => (
          <Line key={index} problem={problem} {...props} />
        ))}
      </ul>
    </section>
  );
}
