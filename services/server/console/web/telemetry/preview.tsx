// Asking what a patch would have done.

import type { Ruleset } from "@proto/v1/rules_service_pb";
import { Language } from "@proto/v1/ruleset_pb";
import { type PreviewResponse, PreviewVerdict } from "@proto/v1/telemetry_service_pb";
import { useState } from "preact/hooks";
import { telemetry } from "../api/client";
import { type JsonObject, merged, pack, parseObject, unpack } from "../lib/json";
import { useTask } from "../lib/load";
import { type Route, useSettledQuery } from "../lib/route";
import { Checkbox, TextArea, TextField } from "../ui/fields";
import { Card, RunButton } from "../ui/layout";
import { Empty, Failure } from "../ui/states";
import { PatchEditor } from "./patch_editor";
import { PreviewReport } from "./preview_report";

const LISTED = 200;

/** By sandbox, for those whose scripts are text. */
const LANGUAGES: Record<number, Language> = {
  1: Language.LUA,
  2: Language.LUA,
  4: Language.JAVASCRIPT,
};

interface Answer {
  /** The fields as they were when it was asked for. */
  question: string;
  report: PreviewResponse;
}

/** It outlives the page, so that Back from one of its matches need not replay them all. */
let lastAnswer: Answer | undefined;

export function Preview({ ruleset, route }: { ruleset: Ruleset; route: Route }) {
  const game = ruleset.name;
  const language = LANGUAGES[ruleset.sandbox];
  const [read, change] = useSettledQuery(route);
  const field = (name: string) => ({
    value: read(name),
    onChange: (value: string) => change({ [name]: value }),
  });
  const question = JSON.stringify([game, ...["patch", "reset", "script", "ignore"].map(read)]);
  const [answer, setAnswer] = useState(lastAnswer);
  const report = answer?.question === question ? answer.report : undefined;
  const [editing, setEditing] = useState<JsonObject>();
  const task = useTask();
  const patch = () => parseObject(read("patch"), "The patch");

  const run = async (signal: AbortSignal) => {
    setAnswer(undefined);
    const script = read("script");
    const request = {
      filter: { game },
      profile: pack(merged(read("reset") ? unpack(ruleset.defaultProfile) : {}, patch())),
      rules: script.trim()
        ? ({ case: "script", value: new TextEncoder().encode(script) } as const)
        : undefined,
      language,
      ignore: read("ignore")
        .split(/[\s,]+/)
        .filter(Boolean),
    };
    const divergences: PreviewResponse["divergences"] = [];
    let changed = 0;
    for await (const page of telemetry.preview(request, { signal })) {
      for (const divergence of page.divergences) {
        const changesResult = divergence.verdict === PreviewVerdict.OUTCOME_CHANGED;
        if ((changesResult && changed++ < LISTED) || divergences.length < LISTED)
          divergences.push(divergence);
      }
      lastAnswer = { question, report: { ...page, divergences } };
      setAnswer(lastAnswer);
    }
  };
  const edit = () => task.run(() => Promise.resolve().then(() => setEditing(patch())));

  return (
    <div class="sidebar">
      <Card title="The patch" tools={<button onClick={edit}>Edit</button>}>
        {editing && (
          <PatchEditor
            ruleset={ruleset}
            patch={editing}
            onPatch={(made) => change({ patch: JSON.stringify(made, null, 2) })}
            onClose={() => setEditing(undefined)}
          />
        )}
        <TextArea
          label="Patch"
          code
          rows={7}
          hint="Press Edit to fill this in, or write it as JSON."
          {...field("patch")}
        />
        <Checkbox
          label="Reset every other value to its default"
          checked={read("reset") !== ""}
          onChange={(reset) => change({ reset: reset ? 1 : undefined })}
        />
        {language && (
          <TextArea label="Another version of the script" code rows={7} {...field("script")} />
        )}
        <TextField label="Fields to ignore" placeholder="party[].shield" {...field("ignore")} />
        <RunButton label="Preview" task={task} onRun={() => task.run(run)} />
        <Failure error={task.error} />
      </Card>
      {report ? (
        <PreviewReport
          game={game}
          report={report}
          running={task.busy}
          onlyChanged={route.query.has("changed")}
        />
      ) : (
        <div class="card">
          <Empty title={task.busy ? "Replaying the matches…" : "Try a patch on the past"}>
            Change some numbers, then press Preview. Every stored match of {game} is played again
            under them, and nothing is saved.
          </Empty>
        </div>
      )}
    </div>
  );
}
