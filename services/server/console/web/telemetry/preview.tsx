// Asking what a patch would have done.

import type { Ruleset } from "@proto/v1/rules_service_pb";
import { Language } from "@proto/v1/ruleset_pb";
import type { PreviewResponse } from "@proto/v1/telemetry_service_pb";
import { useState } from "preact/hooks";
import { telemetry } from "../api/client";
import { childOf, isObject, type JsonObject, pack, parseObject, same, unpack } from "../lib/json";
import { useTask } from "../lib/load";
import { ProfilePicker } from "../play/profile_picker";
import { TextArea, TextField } from "../ui/fields";
import { Card } from "../ui/layout";
import { Empty, Failure } from "../ui/states";
import { PreviewReport } from "./preview_report";

const LISTED = 200;

/** By sandbox, for those whose scripts are text. */
const LANGUAGES: Record<number, Language> = {
  1: Language.LUA,
  2: Language.LUA,
  4: Language.JAVASCRIPT,
};

/** Only what differs, so that the patch leaves each match's other numbers as they were. */
function patchFrom(standard: JsonObject, profile: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(profile).flatMap(([key, value]) => {
      const was = childOf(standard, key);
      if (same(was, value)) return [];
      return [[key, isObject(was) && isObject(value) ? patchFrom(was, value) : value]];
    }),
  );
}

export function Preview({ ruleset }: { ruleset: Ruleset }) {
  const game = ruleset.name;
  const language = LANGUAGES[ruleset.sandbox];
  const [patch, setPatch] = useState("");
  const [script, setScript] = useState("");
  const [ignored, setIgnored] = useState("");
  const [report, setReport] = useState<PreviewResponse>();
  const task = useTask();

  const run = async (signal: AbortSignal) => {
    setReport(undefined);
    const request = {
      filter: { game },
      profile: pack(parseObject(patch, "The patch")),
      rules: script.trim()
        ? ({ case: "script", value: new TextEncoder().encode(script) } as const)
        : undefined,
      language,
      ignore: ignored.split(/[\s,]+/).filter(Boolean),
    };
    let divergences: PreviewResponse["divergences"] = [];
    for await (const page of telemetry.preview(request, { signal })) {
      divergences = [...divergences, ...page.divergences].slice(0, LISTED);
      setReport({ ...page, divergences });
    }
  };
  const fill = (profile?: JsonObject) =>
    profile &&
    setPatch(JSON.stringify(patchFrom(unpack(ruleset.defaultProfile), profile), null, 2));

  return (
    <div class="sidebar">
      <Card title="The patch">
        <ProfilePicker game={game} setup={{}} onChange={fill} />
        <TextArea
          label="Patch"
          code
          rows={7}
          hint="Edit a profile to fill this in, or write it as JSON."
          value={patch}
          onChange={setPatch}
        />
        {language && (
          <TextArea
            label="Another version of the script"
            code
            rows={7}
            value={script}
            onChange={setScript}
          />
        )}
        <TextField
          label="Fields to ignore"
          placeholder="party[].shield"
          value={ignored}
          onChange={setIgnored}
        />
        {task.busy ? (
          <button onClick={task.stop}>Stop</button>
        ) : (
          <button class="primary" onClick={() => task.run(run)}>
            Preview
          </button>
        )}
        <Failure error={task.error} />
      </Card>
      {report ? (
        <PreviewReport game={game} report={report} running={task.busy} />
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
