// The figures that the address asks for.

import { create } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import { Origin } from "@proto/v1/match_pb";
import {
  type Dimension,
  Metric,
  type Rate,
  type RateDifference,
  type SourceStats,
  type StatsGroup,
} from "@proto/v1/stats_pb";
import { QueryStatsResponseSchema } from "@proto/v1/telemetry_service_pb";
import { useState } from "preact/hooks";
import { telemetry } from "../api/client";
import { count, exact, number, percent, words } from "../lib/format";
import { useLoad } from "../lib/load";
import { href, type Query, wholeNumber } from "../lib/route";
import { conditionsOf, listOf, segmentOf, segmentText, sideOf } from "./conditions";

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
  metric: "", // "score" or "rank", in place of wins.
  by: "", // Fields, parted by commas.
  where: "", // Conditions, parted by commas.
  segment: "", // The values of one segment.
  view: "", // "pairs" or "compare", in place of each source's figures.
  before: "", // The sides of a comparison.
  after: "",
};

/** Which matches and effects, as the address spells it. */
export type Selection = typeof EVERYTHING;

export const ORIGINS = new Map([
  ["live", Origin.LIVE],
  ["imported", Origin.IMPORTED],
  ["simulated", Origin.SIMULATED],
]);

export const METRICS = new Map([
  ["score", Metric.SCORE],
  ["rank", Metric.RANK],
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
  by: "",
  segment: [selection.segment, segmentText(group?.segment ?? {})].filter(Boolean).join("&"),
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
      where: [...conditionsOf(selection.where), ...segmentOf(selection.segment)],
      metric: METRICS.get(selection.metric),
    },
  };
}

/** The page has no field called "compare", which is how the server names the two sides. */
function inPageWords(error: unknown): never {
  const { rawMessage, code } = ConnectError.from(error);
  const [, field, fault] = /^compare(?:\.(\w+))?: (.*)/s.exec(rawMessage) ?? [];
  if (!fault) throw error;
  throw new ConnectError(field ? `a side's ${words(field)}: ${fault}` : fault, code);
}

export function useStats(selection: Selection, by: Dimension[] = []) {
  const [counted, setCounted] = useState(0n);
  const load = async (signal: AbortSignal) => {
    const { view, before, after } = selection;
    const merge = Boolean(selection.merge);
    const request = {
      ...requestFor(selection),
      by,
      segmentBy: listOf(selection.by),
      pairs: view === "pairs",
      compare: view === "compare" ? [sideOf(before), sideOf(after)] : [],
      wait: true,
      split: !merge,
      merge,
    };
    let stats = create(QueryStatsResponseSchema);
    setCounted(0n);
    for await (const page of telemetry.queryStats(request, { signal })) {
      setCounted(page.progress?.matches ?? 0n);
      stats = {
        ...page,
        groups: [...stats.groups, ...page.groups],
        sources: [...stats.sources, ...page.sources],
        pairs: [...stats.pairs, ...page.pairs],
      };
    }
    return stats;
  };
  const loaded = useLoad(
    (signal) => load(signal).catch(inPageWords),
    [statsHref(selection, { dimensions: by.join() })],
  );
  const progress = counted ? `, with ${count(counted, "match", "matches")} counted` : "";
  // Figures under the wrong heading would mislead, so the old ones go at once.
  return {
    loaded: loaded.loading ? { ...loaded, value: undefined } : loaded,
    what: `the figures${progress}`,
  };
}

/** The true total, even if it is past 64 bits or not whole. */
export const totalText = (row?: { totalValue: bigint; exactTotals: Record<string, string> }) =>
  exact(row?.exactTotals.total_value ?? row?.totalValue ?? 0);

export const percentileText = (row: SourceStats, name: "p50" | "p99") =>
  exact(row.exactTotals[name] ?? row[name]);

const SMALL = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

/** A metric's figures in words: win rates in per cent and their differences in points, or means. */
export function unitsOf({ metric }: { metric: string }) {
  const mean = METRICS.has(metric);
  const scaled = (value: number) => (mean ? value : Math.round(value * 1000) / 10);
  const plain = (value: number) => (Math.abs(value) < 0.1 ? SMALL.format(value) : number(value));
  const signed = (value: number) => (value > 0 ? "+" : "") + plain(scaled(value));
  const value = mean ? plain : percent;
  return {
    scaled,
    value,
    /** The name of a win rate, or else that of the mean. */
    name: (ofWins: string, whose = "") => (mean ? `Mean ${metric} ${whose}`.trim() : ofWins),
    measure: mean ? metric : "win rate",
    axis: mean ? metric : "win rate, in points",
    isBetter: (difference: number) => (metric === "rank" ? difference < 0 : difference > 0),
    rate: (rate?: Rate) => (rate?.sample ? value(rate.rate) : ""),
    interval: ({ low, high }: Rate) =>
      low === undefined || high === undefined
        ? "too few to say"
        : `${value(low)} to ${value(high)}`,
    difference: (gap?: RateDifference) => {
      if (!gap) return "–";
      const { difference, low, high } = gap;
      const ends =
        low === undefined || high === undefined ? "too few" : `${signed(low)} to ${signed(high)}`;
      return `${signed(difference)}${mean ? "" : " points"} (${ends})`;
    },
  };
}

export type Units = ReturnType<typeof unitsOf>;

/** For a share that no metric changes, such as a pick rate. */
export const SHARES = unitsOf({ metric: "" });

export const leavesOutZero = ({ low = 0, high = 0 }: RateDifference) => low > 0 || high < 0;
