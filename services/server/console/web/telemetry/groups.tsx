// Figures of different versions, profiles or players are not comparable, so each has its own.

import { Dimension, type GroupStats, type StatsGroup } from "@proto/v1/stats_pb";
import type { QueryStatsResponse } from "@proto/v1/telemetry_service_pb";
import type { ComponentChildren } from "preact";
import { capital, count, number } from "../lib/format";
import { Card, type Column, Table } from "../ui/layout";
import { Empty } from "../ui/states";
import { ABSENT, segmentOf } from "./conditions";
import { RateLink } from "./figures";
import { narrowed, type Selection, statsHref, unitsOf } from "./stats";

const SHOWN = 4;
const SHORT_VERSION = 12;

const BLENDS: Partial<Record<Dimension, string>> = {
  [Dimension.VERSION]: "several versions",
  [Dimension.PROFILE]: "several profiles",
  [Dimension.BOTS]: "bots with people",
};

function nameOf({ version, profile_id, bots, segment }: Selection, defaultProfile = false): string {
  const parts = [
    bots && `played by ${bots === "true" ? "bots" : "people"}`,
    version && `version ${version.slice(0, SHORT_VERSION)}`,
    profile_id && (defaultProfile ? "the default profile" : `profile ${profile_id}`),
  ];
  const values = segmentOf(segment).map(({ field, value }) => `${field}=${value || ABSENT}`);
  return [capital(parts.filter(Boolean).join(", ")), ...values].filter(Boolean).join(", ");
}

function LeftOut(props: { open: bigint; unplayed: bigint; unmeasured: bigint; lead?: string }) {
  const { open, unplayed, unmeasured, lead = "Left out" } = props;
  const parts = [
    open > 0 && `${count(open, "match", "matches")} still open`,
    unplayed > 0 && `${count(unplayed, "match", "matches")} that ended with no action`,
    unmeasured > 0 && `${count(unmeasured, "match", "matches")} whose outcome lacks the metric`,
  ].filter(Boolean);
  return parts.length ? <p class="notice">{`${lead}: ${parts.join(", and ")}.`}</p> : null;
}

export function Notices({ totals, side }: { totals: GroupStats; side?: string }) {
  const { blended, matchesPruned, matchesReported } = totals;
  return (
    <>
      <LeftOut
        lead={side && `${side}, left out`}
        open={totals.matchesOpen}
        unplayed={totals.matchesUnplayed}
        unmeasured={totals.matchesUnmeasured}
      />
      {totals.matchesUnpaired > 0 && (
        <p class="notice">
          The pairs leave out {count(totals.matchesUnpaired, "match", "matches")} that release 0.1.0
          pruned, or in which too many sources were held.
        </p>
      )}
      {blended.length > 0 && (
        <p class="notice warn">
          {side ? `${side}, the` : "These"} figures blend{" "}
          {blended.map((dimension) => BLENDS[dimension]).join(", and ")}.
        </p>
      )}
      {matchesPruned > 0 && (
        <p class="notice">
          The figures include {count(matchesPruned, "pruned match", "pruned matches")}, whose turns
          cannot be listed.
          {totals.matchesLegacy > 0 &&
            ` Release 0.1.0 counted ${totals.matchesLegacy} of those, with any that had no action.`}
        </p>
      )}
      {matchesReported > 0 && (
        <p class="notice">
          {side ? `${side}, in` : "In"} {count(matchesReported, "match", "matches")} the effects are
          what clients reported. No rules checked them.
        </p>
      )}
    </>
  );
}

function GroupList({ selection, groups }: { selection: Selection; groups: GroupStats[] }) {
  const units = unitsOf(selection);
  const columns: Column<GroupStats>[] = [
    {
      name: "Group",
      cell: ({ group, defaultProfile }) => {
        const own = narrowed(selection, group);
        return <a href={statsHref(own, {})}>{nameOf(own, defaultProfile)}</a>;
      },
    },
    { name: "Matches", numeric: true, cell: ({ matches }) => number(matches) },
    {
      name: units.name("Seats that won"),
      numeric: true,
      cell: ({ group, wins }) => (
        <RateLink
          rate={wins}
          units={units}
          href={statsHref(narrowed(selection, group), { view: "", figure: "seats" })}
        />
      ),
    },
    { name: "95% interval", numeric: true, cell: ({ wins }) => wins && units.interval(wins) },
  ];
  return (
    <Card
      title={selection.by ? "Segments" : "These matches differ, so their figures are apart"}
      class="turns"
    >
      <Table label="Groups" rows={groups} columns={columns} />
      {groups.length > SHOWN && <p class="quiet">The {SHOWN} largest follow.</p>}
    </Card>
  );
}

export function Groups(props: {
  selection: Selection;
  stats: QueryStatsResponse;
  children: (
    selection: Selection,
    totals: GroupStats,
    figures: Pick<QueryStatsResponse, "sources" | "pairs">,
  ) => ComponentChildren;
}) {
  const { selection, stats } = props;
  const groups = stats.groups.toSorted((a, b) => Number(b.matches - a.matches));
  const unlisted = (field: "matchesOpen" | "matchesUnplayed" | "matchesUnmeasured") =>
    groups.reduce(
      (rest, group) => rest - group[field] - (group.before?.[field] ?? 0n),
      stats[field],
    );
  const everyGroup = statsHref(selection, { version: "", profile_id: "", bots: "", segment: "" });
  return (
    <>
      {nameOf(selection) && <a href={everyGroup}>← Every version, profile and player</a>}
      {Boolean(stats.progress?.matchesUnreadable) && (
        <p class="notice warn">
          Some matches could not be read, and are left out. Verify them under Audit.
        </p>
      )}
      {groups.length === 0 && (
        <div class="card">
          <Empty title="No finished match fits">
            Widen the choice above, or let bots play some:{" "}
            <code>scoresheet simulate {selection.game} --matches 100</code>
          </Empty>
        </div>
      )}
      {groups.length > 1 && !groups[0]?.before && (
        <GroupList selection={selection} groups={selection.by ? stats.groups : groups} />
      )}
      {groups.slice(0, groups[0]?.before ? undefined : SHOWN).map((totals) => {
        const own = narrowed(selection, totals.group);
        const key = statsHref(own, {});
        const name = nameOf(own, totals.defaultProfile);
        const isOwn = ({ group }: { group?: StatsGroup }) =>
          statsHref(narrowed(selection, group), {}) === key;
        return (
          <section key={key} class="stack" aria-label={name || undefined}>
            {name && <h2>{name}</h2>}
            {!totals.before && <Notices totals={totals} />}
            {props.children(own, totals, {
              sources: stats.sources.filter(isOwn),
              pairs: stats.pairs.filter(isOwn),
            })}
          </section>
        );
      })}
      <LeftOut
        lead={groups.length ? "Also left out" : undefined}
        open={unlisted("matchesOpen")}
        unplayed={unlisted("matchesUnplayed")}
        unmeasured={unlisted("matchesUnmeasured")}
      />
    </>
  );
}
