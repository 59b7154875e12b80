// The win rate day by day, with the days on which the rules changed.

import { Dimension, type GroupStats } from "@proto/v1/stats_pb";
import { count } from "../lib/format";
import { type Bar, BarChart } from "../ui/chart";
import { Card, type Column, Table } from "../ui/layout";
import { Await } from "../ui/states";
import { type Selection, statsHref, unitsOf, useStats } from "./stats";

const SHORT_ID = 8;

interface Patch {
  day: string;
  name: string;
  before: string;
  after: string;
}

/** A patch is a change in the version or the profile under which most of a day's matches ended. */
function patchesIn(groups: GroupStats[]): Patch[] {
  const largest = new Map<string, GroupStats>();
  for (const totals of groups) {
    const day = totals.group?.day ?? "";
    if (totals.matches > (largest.get(day)?.matches ?? 0n)) largest.set(day, totals);
  }
  const days = [...largest.values()].flatMap(({ group }) => group ?? []);
  return days.flatMap(({ day = "", version = "", profileId = "" }, index): Patch[] => {
    const { version: oldVersion = "", profileId: oldProfile = "" } = days[index - 1] ?? {
      version,
      profileId,
    };
    const [kind, before, after] =
      version === oldVersion
        ? ["Profile", oldProfile, profileId]
        : ["Version", oldVersion, version];
    return before === after
      ? []
      : [{ day, name: `${kind} ${after.slice(0, SHORT_ID)}`, before, after }];
  });
}

export function Timeline({ selection }: { selection: Selection }) {
  const plain = { ...selection, view: "", by: "", before: "", after: "" };
  const apart = useStats({ ...plain, merge: "" }, [Dimension.DAY]);
  // Bots' matches would move the line on the day of a simulation.
  const isPeoples = ({ group }: GroupStats) => group?.bots !== true;
  return (
    <Card title="Day by day">
      <Await {...apart}>
        {({ groups }) => (
          <Days
            selection={selection}
            charted={{ ...plain, merge: "1", bots: groups.every(isPeoples) ? plain.bots : "false" }}
            patches={patchesIn(groups.filter(isPeoples))}
          />
        )}
      </Await>
    </Card>
  );
}

function Days(props: { selection: Selection; charted: Selection; patches: Patch[] }) {
  const { selection, charted, patches } = props;
  const units = unitsOf(selection);
  const stats = useStats(charted, [Dimension.DAY]);
  const barOf = ({ group, wins, matches }: GroupStats): Bar => {
    const { rate = 0, low = rate, high = rate } = wins ?? {};
    const day = group?.day ?? "";
    return {
      label: day,
      value: [units.scaled(low), units.scaled(high)],
      tooltip: `${units.rate(wins)} in ${count(matches, "match", "matches")}`,
      href: statsHref(charted, { first_day: day, last_day: day, figure: "seats" }),
      mark: patches.find((patch) => patch.day === day)?.name,
    };
  };
  const columns: Column<Patch>[] = [
    { name: "Patch", cell: ({ name }) => name },
    { name: "From", cell: ({ day }) => day },
    {
      name: "Compare",
      cell: ({ before, after }) => (
        <a href={statsHref(selection, { before, after })}>with the one before</a>
      ),
    },
  ];
  return (
    <Await {...stats}>
      {({ groups }) => (
        <>
          <BarChart axis={units.name("Seats that won, in per cent")} bars={groups.map(barOf)} />
          <p class="quiet">
            Each bar is a day's 95% interval. A line marks a day on which most matches had another
            version or profile than on the day before.
          </p>
          {patches.length > 0 && <Table label="Patches" rows={patches} columns={columns} />}
        </>
      )}
    </Await>
  );
}
