import { Basis, type Desync, type FieldDifference } from "@proto/v1/determinism_service_pb";
import type { Match } from "@proto/v1/match_pb";
import { useState } from "preact/hooks";
import { determinism } from "../api/client";
import { AUDITOR } from "../api/viewer";
import { count, number } from "../lib/format";
import { useLoad } from "../lib/load";
import { href } from "../lib/route";
import { seatName } from "../match/words";
import { Card, type Column, Table } from "../ui/layout";
import { Await } from "../ui/states";

const BASES: Partial<Record<Basis, string>> = {
  [Basis.RULES]: "the rules",
  [Basis.REFEREE]: "the referee",
  [Basis.MAJORITY]: "most seats",
  [Basis.UNDECIDED]: "another seat, and nothing shows which is wrong",
};

const COLUMNS: Column<FieldDifference>[] = [
  { name: "Field", cell: ({ path }) => <code>{path}</code> },
  {
    name: "The client had",
    cell: ({ reported }) => <code class="wrong">{reported || "(nothing)"}</code>,
  },
  {
    name: "Expected",
    cell: ({ expected }) => <code class="right">{expected || "(nothing)"}</code>,
  },
];

interface Coverage {
  compared: number;
  uncompared: number;
  turnsCompared: number;
  turns: number;
  last: number;
}

async function find(match: string, from: number, signal: AbortSignal) {
  const coverage: Coverage = { compared: 0, uncompared: 0, turnsCompared: 0, turns: 0, last: 0 };
  for (let fromTurn = from; ;) {
    const found = await determinism.findDesync({ match, fromTurn, viewer: AUDITOR }, { signal });
    coverage.compared += found.compared;
    coverage.uncompared += found.uncompared;
    coverage.turnsCompared += found.turnsCompared;
    coverage.turns = found.turns;
    coverage.last = found.lastComparedTurn ?? coverage.last;
    if (found.nextTurn === undefined) return { desyncs: found.desyncs, coverage };
    fromTurn = found.nextTurn;
  }
}

function Difference({ match, desync }: { match: Match; desync: Desync }) {
  const { turn, seat, referee, fields, lastAgreedTurn } = desync;
  const hashes = {
    $typeName: "scoresheet.v1.FieldDifference",
    path: "(the view's hash)",
    reported: desync.reportedHash,
    expected: desync.expectedHash,
  } as const;
  return (
    <>
      <div class="notice bad">
        <div>
          <strong>
            At{" "}
            <a href={href(["matches", match.match], { turn, viewer: referee ? undefined : seat })}>
              turn {turn}
            </a>
            , {referee ? "the referee" : `${seatName(match, seat)}'s client`} differs from{" "}
            {BASES[desync.basis]}.
          </strong>
          {lastAgreedTurn !== undefined && <p>It was last right at turn {lastAgreedTurn}.</p>}
          {!desync.viewsCompared && (
            <p>
              Have the clients report their whole views of this turn, to see which fields differ.
            </p>
          )}
          {desync.viewsCompared && fields.length === 0 && (
            <p>The views are the same, so check how the client computes its hash.</p>
          )}
        </div>
      </div>
      <Table label="Differences" rows={fields.length ? fields : [hashes]} columns={COLUMNS} />
      {desync.differingFields > fields.length && (
        <p class="quiet">{count(desync.differingFields, "field")} differ in all.</p>
      )}
    </>
  );
}

/** A search that found nothing covers only the turns that it compared. */
function Agreement({ compared, uncompared, turnsCompared, turns, last }: Coverage) {
  return (
    <p class={`notice ${uncompared === 0 && last === turns ? "good" : "warn"}`}>
      No client differs in {count(compared, "report")}, at {number(turnsCompared)} of{" "}
      {count(turns, "turn")}.{last < turns && ` Nothing is known of the turns after turn ${last}.`}
      {uncompared > 0 &&
        ` Not compared: ${count(uncompared, "report")} at a turn that no one else reported.`}
    </p>
  );
}

export function DesyncCard({ match }: { match: Match }) {
  const [from, setFrom] = useState(0);
  const loaded = useLoad((signal) => find(match.match, from, signal), [match.match, from]);
  const turn = loaded.value?.desyncs[0]?.turn;
  const steps = (
    <div class="row">
      {from > 0 && <button onClick={() => setFrom(0)}>First desync</button>}
      {turn !== undefined && turn < match.turns && (
        <button onClick={() => setFrom(turn + 1)}>Next desync</button>
      )}
    </div>
  );
  return (
    <Card title="Desync" tools={steps}>
      <Await loaded={loaded} what="the clients' reports">
        {({ desyncs, coverage }) => {
          if (desyncs.length)
            return desyncs.map((desync, i) => <Difference key={i} match={match} desync={desync} />);
          if (from > 0) return <p class="quiet">No report differs after turn {from - 1}.</p>;
          if (coverage.compared) return <Agreement {...coverage} />;
          if (coverage.uncompared)
            return (
              <p class="notice warn">Nothing was compared, because no turn has two reports.</p>
            );
          return (
            <p class="quiet">
              There is no report to compare. To get some, have clients send <code>client_hash</code>{" "}
              with their actions.
            </p>
          );
        }}
      </Await>
    </Card>
  );
}
