import { Basis, type Desync, type FieldDifference } from "@proto/v1/determinism_service_pb";
import type { Match } from "@proto/v1/match_pb";
import { determinism } from "../api/client";
import { AUDITOR } from "../api/viewer";
import { count } from "../lib/format";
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

async function find(match: string, signal: AbortSignal) {
  let compared = 0;
  for (let fromTurn = 0; ;) {
    const found = await determinism.findDesync({ match, fromTurn, viewer: AUDITOR }, { signal });
    compared += found.compared;
    if (found.nextTurn === undefined) return { desyncs: found.desyncs, compared };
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

export function DesyncCard({ match }: { match: Match }) {
  const loaded = useLoad((signal) => find(match.match, signal), [match.match]);
  return (
    <Card title="Desync">
      <Await loaded={loaded} what="the clients' reports">
        {({ desyncs, compared }) => {
          if (desyncs.length)
            return desyncs.map((desync, i) => <Difference key={i} match={match} desync={desync} />);
          if (compared)
            return <p class="notice good">No client differs, in {count(compared, "report")}.</p>;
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
