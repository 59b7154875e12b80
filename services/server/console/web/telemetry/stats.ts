// The figures that the address asks for.

import { create } from "@bufbuild/protobuf";
import { Origin } from "@proto/v1/match_pb";
import type { Dimension, Rate, RateDifference, SourceStats, StatsGroup } from "@proto/v1/stats_pb";
import { QueryStatsResponseSchema } from "@proto/v1/telemetry_service_pb";
import { telemetry } from "../api/client";
import { exact, percent, signed } from "../lib/format";
import { useLoad } from "../lib/load";
import { href, type Query, wholeNumber } from "../lib/route";

const EVERYTHING = {
  game: "",
  origin: "",
  kind: "",
  first_day: "",
  last_day: "",
  source: "",
  version: "",
  profile_id: "",
  bots: "", // "true" or "false", to choose.
  merge: "", // Anything, to blend versions, profiles and bots.
};

/** Which matches and effects, as the address spells it. */
export type Selection = typeof EVERYTHING;

export const ORIGINS = new Map([
  ["live", Origin.LIVE],
  ["imported", Origin.IMPORTED],
  ["simulated", Origin.SIMULATED],
]);

export function selectionOf(query: URLSearchParams, game: string): Selection {
  const given = Object.keys(EVERYTHING).map((name) => [name, query.get(name) ?? ""] as const);
  return { ...EVERYTHING, ...Object.fromEntries(given), game };
}

/** The part of a selection that one group of its answer counts. */
export const narrowed = (selection: Selection, group?: StatsGroup): Selection => ({
  ...selection,
  version: group?.version ?? selection.version,
  profile_id: group?.profileId ?? selection.profile_id,
  bots: String(group?.bots ?? selection.bots),
});

export const statsHref = (selection: Selection, more: Query) =>
  href(["telemetry"], { ...selection, ...more });

export function requestFor(selection: Selection, stacks?: string | null) {
  const { game, origin, version, kind, source, profile_id, bots } = selection;
  return {
    filter: { game, version: version || undefined, origin: ORIGINS.get(origin) },
    scope: {
      kind,
      source,
      firstDay: selection.first_day,
      lastDay: selection.last_day,
      stacks: wholeNumber(stacks),
      profileChoice: profile_id ? ({ case: "profileId", value: profile_id } as const) : undefined,
      bots: bots ? bots === "true" : undefined,
    },
  };
}

export function useStats(selection: Selection, by: Dimension[] = []) {
  const merge = Boolean(selection.merge);
  const request = { ...requestFor(selection), by, wait: true, split: !merge, merge };
  const load = async (signal: AbortSignal) => {
    let stats = create(QueryStatsResponseSchema);
    for await (const page of telemetry.queryStats(request, { signal })) {
      const groups = [...stats.groups, ...page.groups];
      stats = { ...page, groups, sources: [...stats.sources, ...page.sources] };
    }
    return stats;
  };
  const loaded = useLoad(load, [JSON.stringify(request)]);
  // Figures under the wrong heading would mislead, so the old ones go at once.
  return loaded.loading ? { ...loaded, value: undefined } : loaded;
}

/** The true total, even if it is past 64 bits or not whole. */
export const totalText = (row?: { totalValue: bigint; exactTotals: Record<string, string> }) =>
  exact(row?.exactTotals.total_value ?? row?.totalValue ?? 0);

export const percentileText = (row: SourceStats, name: "p50" | "p99") =>
  exact(row.exactTotals[name] ?? row[name]);

export const rateText = (rate?: Rate) => (rate?.sample ? percent(rate.rate) : "");

export const points = (share: number) => Math.round(share * 1000) / 10;

export const differenceText = ({ difference, low, high }: RateDifference) =>
  `${signed(points(difference))} points (${signed(points(low))} to ${signed(points(high))})`;
