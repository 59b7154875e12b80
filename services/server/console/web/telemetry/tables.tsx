// The four tables of a game, as files for DuckDB or a spreadsheet.

import { useState } from "preact/hooks";
import { telemetry } from "../api/client";
import { count } from "../lib/format";
import { useTask } from "../lib/load";
import { save } from "../lib/save";
import { Icon } from "../ui/icon";
import { Card, RunButton } from "../ui/layout";
import { Failure } from "../ui/states";

interface Export {
  files: Map<string, { head: Blob[]; tail: Blob[] }>;
  matches: number;
  withheld: number;
  missed: string[];
  done?: boolean;
}

// Without it, Excel garbles accents.
const UTF8_MARK = new Blob(["\uFEFF"]);

export function Tables({ game }: { game: string }) {
  const [result, setResult] = useState<Export>();
  const task = useTask();
  const prepare = async (signal: AbortSignal) => {
    setResult(undefined);
    const sum: Export = { files: new Map(), matches: 0, withheld: 0, missed: [] };
    for await (const page of telemetry.exportTables({ filter: { game } }, { signal })) {
      for (const { table, head, tail } of page.parts) {
        const file = sum.files.get(table) ?? { head: [], tail: [] };
        // The browser may keep a blob on disk.
        file.head.push(new Blob([head.slice()]));
        file.tail.push(new Blob([tail.slice()]));
        sum.files.set(table, file);
      }
      sum.matches += page.matches.length;
      sum.withheld += page.matchesWithheld;
      sum.missed.push(...page.missedMatches);
      setResult({ ...sum });
    }
    setResult({ ...sum, done: true });
  };
  return (
    <Card title="Tables for your own SQL">
      <p class="quiet">
        Every match of this game, with its seats, events and effects, as four CSV files that join by
        match and seat. For a large store, or only some matches, use{" "}
        <code>scoresheet export --tables DIR</code>.
      </p>
      <div class="row">
        <RunButton label="Export" task={task} onRun={() => task.run(prepare)} />
        {result?.done &&
          [...result.files].map(([table, { head, tail }]) => (
            <button key={table} onClick={() => save(`${table}.csv`, [UTF8_MARK, ...head, ...tail])}>
              <Icon name="download" />
              {table}.csv
            </button>
          ))}
      </div>
      {result && (result.done ?? task.busy) && (
        <p role="status">
          {count(result.matches, "match", "matches")}
          {result.done ? "." : " so far."}
          {result.withheld > 0 && ` Left out: ${result.withheld} whose secrets are still in play.`}
          {result.missed.length > 0 && ` Left out as unreadable: ${result.missed.join(", ")}.`}
        </p>
      )}
      <Failure error={task.error} />
    </Card>
  );
}
