// What each two sources do together, beyond what each does alone.

import type { PairStats } from "@proto/v1/stats_pb";
import { useState } from "preact/hooks";
import type { Catalogue } from "../api/catalogue";
import { number } from "../lib/format";
import { type Bar, BarChart } from "../ui/chart";
import { Card, type Column, KeyFigures, Table, Tag } from "../ui/layout";
import { Empty } from "../ui/states";
import { RateLink } from "./figures";
import { type Selection, statsHref, unitsOf } from "./stats";

const CHARTED = 10;
const PAGE = 25;

export function Pairs(props: { selection: Selection; pairs: PairStats[]; catalogue: Catalogue }) {
  const { selection, pairs, catalogue } = props;
  const [shown, setShown] = useState(PAGE);
  if (pairs.length === 0) {
    return (
      <div class="card">
        <Empty title="No seat held two sources">
          Widen the choice above, or record more matches.
        </Empty>
      </div>
    );
  }
  const units = unitsOf(selection);
  const nameOf = ({ sources }: PairStats) => sources.map(catalogue.nameOf).join(" + ");
  const to = (figure: string, [source, partner]: string[]) =>
    statsHref(selection, { figure, of: source, partner });
  const bars = pairs.slice(0, CHARTED).flatMap((pair): Bar[] => {
    const { synergy, significant } = pair;
    if (synergy?.low === undefined || synergy.high === undefined) return [];
    return [
      {
        label: nameOf(pair),
        value: [units.scaled(synergy.low), units.scaled(synergy.high)],
        tone: !significant ? "faint" : units.isBetter(synergy.difference) ? undefined : "bad",
        tooltip: units.difference(synergy),
        href: to("together", pair.sources),
      },
    ];
  });
  const rate = (
    name: string,
    field: "together" | "firstAlone" | "secondAlone" | "neither",
    figure: string,
  ): Column<PairStats> => ({
    name,
    numeric: true,
    cell: (pair) => (
      <RateLink
        rate={pair[field]}
        units={units}
        href={to(figure, field === "secondAlone" ? pair.sources.toReversed() : pair.sources)}
      />
    ),
  });
  const verdict = ({ significant, synergy, pValue }: PairStats) => {
    if (!significant)
      return (
        <span class="quiet">{pValue === undefined ? "Too few to test" : "May be chance"}</span>
      );
    return (
      <Tag tone="warn">
        {units.isBetter(synergy?.difference ?? 0) ? "Stronger" : "Weaker"} together
      </Tag>
    );
  };
  const columns: Column<PairStats>[] = [
    { name: "Pair", cell: nameOf },
    rate(units.name("Won with both", "with both"), "together", "together"),
    rate("First alone", "firstAlone", "alone"),
    rate("Second alone", "secondAlone", "alone"),
    rate("Neither", "neither", "neither"),
    { name: "Synergy", numeric: true, cell: ({ synergy }) => units.difference(synergy) },
    { name: "Verdict", cell: verdict },
  ];
  return (
    <>
      <KeyFigures
        facts={[
          ["Pairs held", number(pairs.length)],
          ["Tested", number(pairs.filter(({ pValue }) => pValue !== undefined).length)],
          ["Findings", number(pairs.filter(({ significant }) => significant).length)],
        ]}
      />
      {bars.length > 0 && (
        <Card title="What both add beyond what each adds alone">
          <BarChart sideways axis={`Synergy: change in ${units.axis}`} bars={bars} />
          <p class="quiet">
            Each bar is a 95% interval. Among many pairs some miss 0 by chance, so a bar is grey
            unless it is a finding at a false discovery rate of 5%.
          </p>
        </Card>
      )}
      <Card title="Every pair, the surest first">
        <Table label="Pairs" rows={pairs.slice(0, shown)} columns={columns} />
        {shown < pairs.length && (
          <div class="more">
            <button onClick={() => setShown(shown + PAGE)}>Show more</button>
          </div>
        )}
      </Card>
    </>
  );
}
