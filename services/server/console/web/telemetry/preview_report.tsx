import {
  type Divergence,
  type PreviewResponse,
  PreviewVerdict,
  type SourceShift,
  type SourceShift_Figures,
} from "@proto/v1/telemetry_service_pb";
import { useCatalogue } from "../api/catalogue";
import { count, number, words } from "../lib/format";
import { amend } from "../lib/route";
import { ReplayLink, Result } from "../match/words";
import { Checkbox } from "../ui/fields";
import { Card, type Column, KeyFigures, Table, Tag } from "../ui/layout";
import { Empty } from "../ui/states";
import { totalText } from "./stats";

function Ending({ verdict, patchedOutcome, seats, reason, lastTurn }: Divergence) {
  if (verdict === PreviewVerdict.SAME_OUTCOME) return <span class="quiet">The same</span>;
  if (verdict === PreviewVerdict.OUTCOME_CHANGED && patchedOutcome) {
    return (
      <span class="row">
        <Tag tone="warn">Now:</Tag>{" "}
        <Result outcome={patchedOutcome} seats={seats} nameOf={(seat) => `Seat ${seat}`} />
      </span>
    );
  }
  if (verdict === PreviewVerdict.DAMAGED) return <>Damaged: {reason}</>;
  return (
    <span class="quiet">
      {verdict === PreviewVerdict.ILLEGAL
        ? `Unknown: at turn ${lastTurn}, ${reason}`
        : "Unknown: the log ends first"}
    </span>
  );
}

const Shift = ({ before, after }: { before: string; after: string }) =>
  before === after ? (
    <>{after}</>
  ) : (
    <>
      <span class="quiet">{before} →</span> <b>{after}</b>
    </>
  );

const DIVERGENCES: Column<Divergence>[] = [
  { name: "First differs at", cell: (divergence) => <ReplayLink {...divergence} /> },
  {
    name: "Field",
    cell: ({ changes: [change] }) =>
      change && (
        <span>
          <code>{change.path}</code>{" "}
          <Shift before={change.before || "none"} after={change.after || "none"} />
        </span>
      ),
  },
  { name: "Outcome", cell: (divergence) => <Ending {...divergence} /> },
];

export function PreviewReport({
  game,
  report,
  running,
  onlyChanged,
}: {
  game: string;
  report: PreviewResponse;
  running: boolean;
  /** Lists only the matches whose result changes. */
  onlyChanged: boolean;
}) {
  const catalogue = useCatalogue(game);
  const { divergences, sources } = report;
  const listed = divergences.filter(
    ({ verdict }) => !onlyChanged || verdict === PreviewVerdict.OUTCOME_CHANGED,
  );
  const shift = (
    name: string,
    read: (side?: SourceShift_Figures) => string,
  ): Column<SourceShift> => ({
    name,
    numeric: true,
    cell: ({ before, after }) => (
      <span>
        <Shift before={read(before)} after={read(after)} />
      </span>
    ),
  });
  const columns: Column<SourceShift>[] = [
    { name: "Source", cell: ({ source }) => catalogue.nameOf(source) },
    { name: "Effect", cell: ({ kind }) => words(kind) },
    shift("Count", (side) => number(side?.triggers ?? 0)),
    shift("Total value", totalText),
  ];
  return (
    <div class="stack">
      {!report.done && (
        <p class="notice warn" role="status">
          {running ? "Still replaying…" : "It was stopped, so these figures are partial."}
        </p>
      )}
      <KeyFigures
        facts={[
          ["Replayed", number(report.matches)],
          ["Play out differently", number(report.diverged)],
          ["Change their result", number(report.outcomeChanged)],
          ["Outcome unknown", number(report.illegal + report.logEnded)],
        ]}
      />
      {report.illegal + report.logEnded > 0 && (
        <p class="quiet">
          The result may also change where the outcome is unknown. For win rates, use{" "}
          <code>scoresheet simulate {game} --compare</code>.
        </p>
      )}
      {report.done && divergences.length === 0 && (
        <div class="card">
          {report.matches ? (
            <Empty title="The patch changes no match">
              Try a larger change, or another number.
            </Empty>
          ) : (
            <Empty title="There is no match to replay">
              Record or simulate some, or choose another game.
            </Empty>
          )}
        </div>
      )}
      {sources.length > 0 && (
        <Card title="What moves" class="turns">
          <Table label="What moves" rows={sources} columns={columns} />
          {report.sourcesOmitted > 0 && (
            <p class="quiet">{number(report.sourcesOmitted)} more move.</p>
          )}
        </Card>
      )}
      {divergences.length > 0 && (
        <Card
          title="Matches that differ"
          class="turns"
          tools={
            <Checkbox
              label="Only those whose result changes"
              checked={onlyChanged}
              onChange={(only) => amend({ changed: only ? 1 : undefined })}
            />
          }
        >
          {listed.length > 0 ? (
            <Table label="Matches that differ" rows={listed} columns={DIVERGENCES} />
          ) : (
            <p class="quiet">No result is known to change.</p>
          )}
          {listed.length < (onlyChanged ? report.outcomeChanged : report.diverged) && (
            <p class="quiet">
              Only {count(listed.length, "match", "matches")} are listed. The command line lists
              all.
            </p>
          )}
        </Card>
      )}
    </div>
  );
}
