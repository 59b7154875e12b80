// The figures that the address asks for.

import { Origin } from "@proto/v1/match_pb";
import type {
  Dimension,
  GroupStats,
  Rate,
  RateDifference,
  SourceStats,
  StatsProgress,
} from "@proto/v1/stats_pb";
import { telemetry } from "../api/client";
import { percent, signed } from "../lib/format";
import { type Loaded, useLoad } from "../lib/load";
import { href, type Query, wholeNumber } from "../lib/route";

/** Which matches and effects, as the address spells it. */
export interface Selection {
  game: string;
  origin: string;
  kind: string;
  first_day: string;
  last_day: string;
  source: string;
}

export const ORIGINS = new Map([
  ["live", Origin.LIVE],
  ["imported", Origin.IMPORTED],
  ["simulated", Origin.SIMULATED],
]);

export function selectionOf(query: URLSearchParams, game: string): Selection {
  const text = (name: string) => query.get(name) ?? "";
  return {
    game,
    origin: text("origin"),
    kind: text("kind"),
    first_day: text("first_day"),
    last_day: text("last_day"),
    source: text("source"),
  };
}

export const statsHref = (selection: Selection, more: Query) =>
  href(["telemetry"], { ...selection, ...more });

export function requestFor(
  { game, origin, kind, source, first_day, last_day }: Selection,
  stacks?: string | null,
) {
  return {
    filter: { game, origin: ORIGINS.get(origin) },
    scope: { kind, source, firstDay: first_day, lastDay: last_day, stacks: wholeNumber(stacks) },
  };
}

export interface Stats {
  totals?: GroupStats;
  sources: SourceStats[];
  progress?: StatsProgress;
}

export function useStats(selection: Selection, by: Dimension[] = []): Loaded<Stats> {
  const request = { ...requestFor(selection), by, wait: true };
  const load = async (signal: AbortSignal) => {
    const stats: Stats = { sources: [] };
    for await (const { groups, sources, progress } of telemetry.queryStats(request, { signal })) {
      stats.totals ??= groups[0];
      stats.sources.push(...sources);
      stats.progress = progress;
    }
    return stats;
  };
  const loaded = useLoad(load, [JSON.stringify(request)]);
  // Figures under the wrong heading would mislead, so the old ones go at once.
  return loaded.loading ? { ...loaded, value: undefined } : loaded;
}

export const rateText = (rate?: Rate) => (rate?.sample ? percent(rate.rate) : "");

export const points = (share: number) => Math.round(share * 1000) / 10;

export const differenceText = ({ difference, low, high }: RateDifference) =>
  `${signed(points(difference))} points (${signed(points(low))} to ${signed(points(high))})`;
