// One source in depth.

import {
  Dimension,
  type GroupStats,
  type SourceStats,
  type StageStats,
  type ValueBucket,
} from "@proto/v1/stats_pb";
import { type Catalogue, useCatalogue } from "../api/catalogue";
import { count, exact, number } from "../lib/format";
import { BarChart } from "../ui/chart";
import { Card, type Column, KeyFigures, Table } from "../ui/layout";
import { Await, Empty } from "../ui/states";
import { Turns } from "./facts";
import { figureColumns, RateLink } from "./figures";
import { percentileText, type Selection, statsHref, unitsOf, useStats } from "./stats";

const BINS = 20n;

interface Bin<Value = bigint> {
  min: Value;
  max: Value;
  triggers: bigint;
}

/** Bins of one width, but for their edges, which are moved to take in whole buckets. */
function binned(buckets: ValueBucket[]): Bin[] {
  const [least, most] = [buckets[0]?.minValue ?? 0n, buckets.at(-1)?.minValue ?? -1n];
  const width = (most - least) / BINS + 1n;
  const bins: Bin[] = [];
  for (let edge = least; edge <= most; edge += width) {
    const inside = buckets.filter(({ minValue }) => minValue >= edge && minValue < edge + width);
    const [min, end] = [(bins.at(-1)?.max ?? edge - 1n) + 1n, inside.at(-1)?.maxValue ?? edge];
    const max = end >= edge + width ? end : edge + width - 1n;
    if (min <= max)
      bins.push({ min, max, triggers: inside.reduce((sum, { triggers }) => sum + triggers, 0n) });
  }
  return bins;
}

/** Bins of at most one width, each from its least value to its greatest. None is empty. */
function binnedWithFractions(buckets: ValueBucket[]): Bin<number>[] {
  const narrow = buckets.map(({ minValue, maxValue, fractionalValue, triggers }) => ({
    min: fractionalValue ?? Number(minValue),
    max: fractionalValue ?? Number(maxValue),
    triggers,
  }));
  const width = ((narrow.at(-1)?.max ?? 0) - (narrow[0]?.min ?? 0)) / Number(BINS);
  const bins: Bin<number>[] = [];
  for (const bin of narrow) {
    const last = bins.at(-1);
    if (!last || bin.min >= last.min + width) bins.push(bin);
    else Object.assign(last, { max: bin.max, triggers: last.triggers + bin.triggers });
  }
  return bins;
}

function Values({ selection, stats }: { selection: Selection; stats: SourceStats }) {
  const whole = stats.buckets.every(({ fractionalValue }) => fractionalValue === undefined);
  const bins = whole ? binned(stats.buckets) : binnedWithFractions(stats.buckets);
  const bars = bins.map(({ min, max, triggers }) => ({
    label: min === max ? exact(min) : `${exact(min)}–${exact(max)}`,
    value: Number(triggers),
    tooltip: count(triggers, "trigger"),
    href: statsHref(selection, { figure: "triggers", min: String(min), max: String(max) }),
  }));
  if (bars.length === 0) return null;
  const columns: Column<(typeof bars)[number]>[] = [
    { name: "Value", cell: ({ label, href }) => <a href={href}>{label}</a> },
    { name: "Triggers", numeric: true, cell: ({ value }) => number(value) },
  ];
  return (
    <Card title="What one trigger is worth">
      <BarChart axis="Triggers" bars={bars} />
      <details>
        <summary>The same as a table</summary>
        <Table label="Values" rows={bars.filter(({ value }) => value > 0)} columns={columns} />
      </details>
    </Card>
  );
}

function Stages({ selection, stats }: { selection: Selection; stats: SourceStats }) {
  const units = unitsOf(selection);
  const won = (name: string, figure: "picked" | "passed"): Column<StageStats> => ({
    name,
    numeric: true,
    cell: (row) => (
      <RateLink
        rate={row[figure]}
        units={units}
        href={statsHref(selection, { figure, stage: String(row.stage) })}
      />
    ),
  });
  const columns = [
    { name: "Stage", cell: ({ stage }: StageStats) => number(stage) },
    won(units.name("Picked it and won", "if picked"), "picked"),
    won(units.name("Passed and won", "if passed"), "passed"),
  ];
  if (stats.stages.length === 0) return null;
  return (
    <Card title="When it was offered">
      {stats.pickAdvantage && (
        <p>
          Stage for stage, picking it moved the {units.measure} by{" "}
          {units.difference(stats.pickAdvantage)}.
        </p>
      )}
      <Table label="Stages" rows={stats.stages} columns={columns} />
    </Card>
  );
}

function Stacks({ selection }: { selection: Selection }) {
  const stats = useStats(selection, [Dimension.STACKS]);
  const columns = [
    { name: "Stacks", cell: ({ stacks }: SourceStats) => stacks },
    ...figureColumns(selection),
  ];
  return (
    <Card title="By stacks held">
      <Await {...stats}>
        {({ sources }) => <Table label="Stacks" rows={sources} columns={columns} />}
      </Await>
    </Card>
  );
}

export function SourceHeading(props: { selection: Selection; catalogue: Catalogue }) {
  const { selection, catalogue } = props;
  return (
    <div>
      <a href={statsHref(selection, { source: undefined })}>← Every source</a>
      <h2 class="headline">{catalogue.nameOf(selection.source)}</h2>
    </div>
  );
}

export function Source(props: {
  selection: Selection;
  totals: GroupStats;
  stats?: SourceStats;
  query: URLSearchParams;
}) {
  const { selection, totals, stats } = props;
  const units = unitsOf(selection);
  const catalogue = useCatalogue(selection.game, selection.version);
  if (!stats) {
    return (
      <Empty title="It has no figures in these matches">
        Widen the choice above, or go back to every source.
      </Empty>
    );
  }
  // Holders are those who lived long enough to get it, so their own rate flatters any source.
  const picked = stats.pickAdvantage !== undefined;
  const advantage = units.difference(stats.pickAdvantage ?? stats.startAdvantage);
  return (
    <>
      {totals.defaultProfile && totals.blended.length === 0 && (
        <p class="quiet">{catalogue.find(selection.source)?.description}</p>
      )}
      <KeyFigures
        facts={[
          ["Triggers", number(stats.triggers)],
          ["Median value", percentileText(stats, "p50")],
          ["99th percentile", percentileText(stats, "p99")],
          [picked ? "Picking it" : "Starting with it", advantage || "–"],
        ]}
      />
      <div class="halves">
        <div class="stack">
          <Values selection={selection} stats={stats} />
          <Stages selection={selection} stats={stats} />
        </div>
        <Turns selection={selection} query={props.query} />
      </div>
      <Stacks selection={selection} />
    </>
  );
}
