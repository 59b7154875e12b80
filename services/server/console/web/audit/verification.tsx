import type { MessageInitShape } from "@bufbuild/protobuf";
import type {
  VerifyFailure,
  VerifyRequestSchema,
  VerifyResponse,
} from "@proto/v1/determinism_service_pb";
import { useState } from "preact/hooks";
import { determinism } from "../api/client";
import { count } from "../lib/format";
import { useLoad, useTask } from "../lib/load";
import { replayHref } from "../lib/route";
import { GameChoice } from "../matches/filter";
import { Card, type Column, RunButton, Table } from "../ui/layout";
import { Await, Failure } from "../ui/states";

const LISTED = 500;

const COLUMNS: Column<VerifyFailure>[] = [
  {
    name: "Where",
    cell: ({ match, turn, lastTurn }) => (
      <a
        class="id"
        href={replayHref(match, turn)}
      >{`${match}, turn ${turn}${lastTurn > turn ? ` to ${lastTurn}` : ""}`}</a>
    ),
  },
  { name: "Fault", cell: ({ reason }) => reason },
];

/** Returns the last step, with the failures of all of them. */
async function verify(
  request: MessageInitShape<typeof VerifyRequestSchema>,
  signal: AbortSignal,
  onStep?: (step: VerifyResponse) => void,
) {
  let totals: VerifyResponse | undefined;
  for await (const step of determinism.verify(request, { signal })) {
    totals = {
      ...step,
      failures: [...(totals?.failures ?? []), ...step.failures].slice(0, LISTED),
    };
    onStep?.(totals);
  }
  return totals;
}

function verdictOf({ done, passed, failed }: VerifyResponse): [tone: string, headline: string] {
  if (failed) return ["bad", `${count(failed, "match", "matches")} failed`];
  if (passed) return ["good", "Verified"];
  return ["warn", done ? "There was nothing to check. Choose another game." : "Not finished"];
}

function Totals({ totals }: { totals: VerifyResponse }) {
  const { matches, events, swapped, logOnly, failures } = totals;
  const [tone, headline] = verdictOf(totals);
  return (
    <>
      <div class={`notice ${tone}`} role="status">
        <div>
          <strong>{headline}</strong>
          <p>
            {count(events, "event")} in {count(matches, "match", "matches")} played again, and
            compared with the record.
            {swapped > 0 && ` The profile was swapped in ${count(swapped, "match", "matches")}.`}
            {logOnly > 0 &&
              ` No rules judged the play of ${count(logOnly, "log-only match", "log-only matches")}.`}
          </p>
        </div>
      </div>
      {failures.length > 0 && <Table label="Failures" rows={failures} columns={COLUMNS} />}
    </>
  );
}

export function MatchVerification({ match }: { match: string }) {
  const loaded = useLoad((signal) => verify({ matches: [match] }, signal), [match]);
  return (
    <Card title="Verification">
      <Await loaded={loaded} what="the verdict">
        {(totals) => totals && <Totals totals={totals} />}
      </Await>
    </Card>
  );
}

export function StoreVerification() {
  const [game, setGame] = useState("");
  const [totals, setTotals] = useState<VerifyResponse>();
  const task = useTask();
  const start = () => {
    setTotals(undefined);
    task.run((signal) =>
      verify({ all: true, filter: { game: game || undefined } }, signal, setTotals),
    );
  };
  return (
    <Card title="Verify the record">
      <p class="quiet">
        Each match is played again from its seed, and every turn is compared with what was recorded
        at play time.
      </p>
      <div class="row bottom">
        <GameChoice any value={game} onChange={setGame} />
        <RunButton label="Verify" task={task} onRun={start} />
      </div>
      <Failure error={task.error} />
      {totals && <Totals totals={totals} />}
    </Card>
  );
}
