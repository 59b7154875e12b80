// Before and after, side by side.

import type { GroupStats, Rate, RateDifference, SourceStats } from "@proto/v1/stats_pb";
import type { ComponentChildren } from "preact";
import type { Catalogue } from "../api/catalogue";
import { number } from "../lib/format";
import type { Query } from "../lib/route";
import { Card, type Column, KeyFigures, Table } from "../ui/layout";
import { sideOf } from "./conditions";
import { RateLink } from "./figures";
import { Notices } from "./groups";
import { leavesOutZero, type Selection, SHARES, statsHref, type Units, unitsOf } from "./stats";

interface Row {
  source: string;
  figure: string;
  before: ComponentChildren;
  after: ComponentChildren;
  change: ComponentChildren;
}

const COLUMNS: Column<Row>[] = [
  { name: "Source", cell: ({ source }) => source },
  { name: "Figure", cell: ({ figure }) => figure },
  { name: "Before", numeric: true, cell: ({ before }) => before },
  { name: "After", numeric: true, cell: ({ after }) => after },
  { name: "Change", numeric: true, cell: ({ change }) => change },
];

function Change({ gap, units }: { gap?: RateDifference; units: Units }) {
  const text = units.difference(gap);
  return gap && leavesOutZero(gap) ? <strong>{text}</strong> : <span class="quiet">{text}</span>;
}

/** The address of one side's own figures. */
function sideHref(selection: Selection, side: "before" | "after", more: Query) {
  const { profileId, version, firstDay = "", lastDay = "" } = sideOf(selection[side]);
  return statsHref(selection, {
    view: "",
    merge: 1,
    profile_id: profileId ?? selection.profile_id,
    version: version ?? selection.version,
    first_day: [firstDay, selection.first_day].sort().at(-1),
    last_day: [lastDay, selection.last_day].filter(Boolean).sort()[0],
    ...more,
  });
}

export function Comparison(props: {
  selection: Selection;
  totals: GroupStats;
  sources: SourceStats[];
  catalogue: Catalogue;
}) {
  const { selection, totals, sources, catalogue } = props;
  const units = unitsOf(selection);
  const rowsOf = (after: SourceStats) => {
    const { source, before, differences } = after;
    const row = <Figure,>(
      [name, key, figure]: [string, string, string],
      own: Units,
      read: (side?: SourceStats) => Figure | undefined,
      show: (value: Figure | undefined, href: string) => ComponentChildren,
    ): Row[] => {
      if (!read(before) && !read(after)) return [];
      return [
        {
          source: catalogue.nameOf(source),
          figure: name,
          before: show(read(before), sideHref(selection, "before", { source, figure })),
          after: show(read(after), sideHref(selection, "after", { source, figure })),
          change: <Change gap={differences[key]} units={own} />,
        },
      ];
    };
    const share = (rate: Rate | undefined, href: string) => (
      <RateLink rate={rate} units={SHARES} href={href} />
    );
    const gap = (value: RateDifference | undefined, href: string) => (
      <a href={href}>{units.difference(value)}</a>
    );
    const fired = Boolean(after.triggers || before?.triggers);
    return [
      ...row(
        ["Triggered in", "trigger_rate", "matches_triggered"],
        SHARES,
        (side) => (fired ? side?.triggerRate : undefined),
        share,
      ),
      ...row(
        ["Picked", "pick_rate", "picked"],
        SHARES,
        (side) => (side?.pickRate?.sample ? side.pickRate : undefined),
        share,
      ),
      ...row(["Picking it", "pick_advantage", "picked"], units, (side) => side?.pickAdvantage, gap),
      ...row(
        ["Starting with it", "start_advantage", "started_with"],
        units,
        (side) => side?.startAdvantage,
        gap,
      ),
    ];
  };
  const overall = (side: "before" | "after", own?: GroupStats) => (
    <RateLink
      rate={own?.wins}
      units={units}
      href={sideHref(selection, side, { figure: "seats" })}
    />
  );
  return (
    <>
      {totals.before && <Notices totals={totals.before} side="Before" />}
      <Notices totals={totals} side="After" />
      <KeyFigures
        facts={[
          ["Matches", `${number(totals.before?.matches ?? 0)} → ${number(totals.matches)}`],
          [`${units.name("Seats that won")} before`, overall("before", totals.before)],
          ["After", overall("after", totals)],
          ["Change", units.difference(totals.differences.wins)],
        ]}
      />
      {sources.length > 0 && (
        <Card title="What moved">
          <Table label="Changes" rows={sources.flatMap(rowsOf)} columns={COLUMNS} />
          <p class="quiet">
            A change in bold has a 95% interval that leaves out 0, as about one in 20 does by
            chance.
          </p>
        </Card>
      )}
    </>
  );
}
