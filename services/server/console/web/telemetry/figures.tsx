// Figures in tables, each a link to the turns that it counts.

import type { Rate, SourceStats } from "@proto/v1/stats_pb";
import { number } from "../lib/format";
import type { Query } from "../lib/route";
import type { Column } from "../ui/layout";
import {
  percentileText,
  type Selection,
  SHARES,
  statsHref,
  totalText,
  type Units,
  unitsOf,
} from "./stats";

export function RateLink({ rate, units, href }: { rate?: Rate; units: Units; href: string }) {
  if (!rate?.sample) return <span class="quiet">–</span>;
  const interval = `${rate.count ? `${number(rate.count)} of ${number(rate.sample)}. ` : ""}The 95% interval is ${units.interval(rate)}.`;
  return (
    <span title={interval}>
      <a href={href}>{units.rate(rate)}</a> <small>of {number(rate.sample)}</small>
    </span>
  );
}

export function figureColumns(selection: Selection): Column<SourceStats>[] {
  const units = unitsOf(selection);
  const to = ({ source, stacks }: SourceStats, figure: Query["figure"]) =>
    statsHref(selection, { source, stacks, figure });
  const counted = (
    name: string,
    figure: string,
    read: (row: SourceStats) => bigint,
  ): Column<SourceStats> => ({
    name,
    numeric: true,
    cell: (row) => (read(row) ? <a href={to(row, figure)}>{number(read(row))}</a> : "0"),
  });
  return [
    counted("Held in", "matches_held", (row) => row.matchesHeld),
    counted("Triggered in", "matches_triggered", (row) => row.matchesTriggered),
    counted("Triggers", "triggers", (row) => row.triggers),
    { name: "Total value", numeric: true, cell: (row) => totalText(row) },
    {
      name: "Median",
      numeric: true,
      cell: (row) => (row.triggers ? percentileText(row, "p50") : "–"),
    },
    {
      name: "Picked",
      numeric: true,
      cell: (row) => <RateLink rate={row.pickRate} units={SHARES} href={to(row, "picked")} />,
    },
    {
      name: units.name("Holders won", "of holders"),
      numeric: true,
      cell: (row) => <RateLink rate={row.held} units={units} href={to(row, "held")} />,
    },
  ];
}
