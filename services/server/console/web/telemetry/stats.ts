// The figures that the address asks for.

import { Origin } from "@proto/v1/match_pb";
import type {
  Dimension,
  GroupStats,
  Rate,
  RateDifference,
  SourceStats,
  StatsGroup,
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
  version: string;
  profile_id: string;
  /** "true" or "false", to choose. */
  bots: string;
  /** Anything, to blend versions, profiles and bots. */
  merge: string;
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
    version: text("version"),
    profile_id: text("profile_id"),
    bots: text("bots"),
    merge: text("merge"),
  };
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
    filter: { game, version, origin: ORIGINS.get(origin) },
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

export interface Stats {
  groups: GroupStats[];
  sources: SourceStats[];
  progress?: StatsProgress;
  matchesOpen: bigint;
  matchesUnplayed: bigint;
}

export function useStats(selection: Selection, by: Dimension[] = []): Loaded<Stats> {
  const request = { ...requestFor(selection), by, wait: true, split: !selection.merge };
  const load = async (signal: AbortSignal) => {
    let stats: Stats = { groups: [], sources: [], matchesOpen: 0n, matchesUnplayed: 0n };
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

/** The true total, even past 64 bits. */
export const totalOf = (row?: { totalValue: bigint; exactTotals: Record<string, string> }) =>
  BigInt(row?.exactTotals.total_value ?? row?.totalValue ?? 0);

export const rateText = (rate?: Rate) => (rate?.sample ? percent(rate.rate) : "");

export const points = (share: number) => Math.round(share * 1000) / 10;

export const differenceText = ({ difference, low, high }: RateDifference) =>
  `${signed(points(difference))} points (${signed(points(low))} to ${signed(points(high))})`;
