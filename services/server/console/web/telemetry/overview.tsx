// Every source of a game, side by side.

import type { GroupStats, SourceStats } from "@proto/v1/stats_pb";
import type { Catalogue } from "../api/catalogue";
import { count, number } from "../lib/format";
import { type Bar, BarChart } from "../ui/chart";
import { Card, type Column, KeyFigures, Table } from "../ui/layout";
import { Empty } from "../ui/states";
import { figureColumns } from "./figures";
import { leavesOutZero, type Selection, statsHref, unitsOf } from "./stats";

const CHARTED = 15;

interface Props {
  selection: Selection;
  sources: SourceStats[];
  catalogue: Catalogue;
}

function Triggers({ selection, sources, catalogue }: Props) {
  const bars = sources.slice(0, CHARTED).map(({ source, triggers, matchesTriggered }) => ({
    label: catalogue.nameOf(source),
    value: Number(triggers),
    tooltip: `${count(triggers, "trigger")} in ${count(matchesTriggered, "match", "matches")}`,
    href: statsHref(selection, { source }),
  }));
  return (
    <Card title="How often each acts">
      <BarChart sideways axis="Triggers" bars={bars} />
      <p class="quiet">Click a bar for the turns behind it.</p>
    </Card>
  );
}

function Advantage({ selection, sources, catalogue }: Props) {
  const units = unitsOf(selection);
  const picked = sources.some(({ pickAdvantage }) => pickAdvantage);
  const bars = sources.flatMap(({ source, pickAdvantage, startAdvantage }): Bar[] => {
    const gap = picked ? pickAdvantage : startAdvantage;
    if (gap?.low === undefined || gap.high === undefined) return [];
    return [
      {
        label: catalogue.nameOf(source),
        value: [units.scaled(gap.low), units.scaled(gap.high)],
        tone: !leavesOutZero(gap) ? "faint" : units.isBetter(gap.difference) ? undefined : "bad",
        tooltip: units.difference(gap),
        href: statsHref(selection, { source, figure: picked ? "picked" : "started_with" }),
      },
    ];
  });
  return (
    <Card
      title={`Does ${picked ? "picking" : "starting with"} it ${selection.metric ? "help" : "win"}?`}
    >
      {bars.length ? (
        <>
          <BarChart sideways axis={`Change in ${units.axis}`} bars={bars.slice(0, CHARTED)} />
          <p class="quiet">
            Each bar is a 95% interval. A grey one spans 0: these matches do not settle it.
          </p>
        </>
      ) : (
        <Empty title="Nothing to compare yet">
          It takes seats with a thing and seats without it. Record more matches.
        </Empty>
      )}
    </Card>
  );
}

export function Overview({ totals, sources: unsorted, ...rest }: Props & { totals: GroupStats }) {
  const { selection, catalogue } = rest;
  const units = unitsOf(selection);
  const sources = unsorted.toSorted((a, b) => Number(b.triggers - a.triggers));
  const columns: Column<SourceStats>[] = [
    {
      name: "Source",
      cell: ({ source }) => (
        <a class="id" href={statsHref(selection, { source })}>
          {catalogue.nameOf(source)}
        </a>
      ),
    },
    ...figureColumns(selection),
    {
      name: "Picking it",
      numeric: true,
      cell: ({ pickAdvantage }) => units.difference(pickAdvantage),
    },
  ];
  return (
    <>
      <KeyFigures
        facts={[
          ["Finished matches", number(totals.matches)],
          [units.name("Seats that won"), units.rate(totals.wins)],
          ["Sources", number(sources.length)],
          ["Triggers", number(sources.reduce((sum, { triggers }) => sum + triggers, 0n))],
        ]}
      />
      {sources.length ? (
        <>
          <div class="halves even">
            <Triggers {...rest} sources={sources} />
            <Advantage {...rest} sources={sources} />
          </div>
          <Card title="Every source">
            <Table label="Sources" rows={sources} columns={columns} />
          </Card>
        </>
      ) : (
        <div class="card">
          <Empty title="No effect of this kind happened">
            Choose another kind of effect above, or another game.
          </Empty>
        </div>
      )}
    </>
  );
}
