// The turns behind a figure.

import { type Fact, Figure } from "@proto/v1/stats_pb";
import { useEffect, useRef } from "preact/hooks";
import { telemetry } from "../api/client";
import { capital, exact } from "../lib/format";
import { usePages } from "../lib/load";
import { ReplayLink } from "../match/words";
import { Card, type Column, Table } from "../ui/layout";
import { Await, Empty, More } from "../ui/states";
import { requestFor, type Selection, statsHref } from "./stats";

const FIGURES = new Map<string, [Figure, string]>([
  ["matches_triggered", [Figure.MATCHES_TRIGGERED, "The first trigger of each match"]],
  ["matches_held", [Figure.MATCHES_HELD, "Where it was first held in each match"]],
  ["held", [Figure.HELD, "Each seat that held it"]],
  ["picked", [Figure.PICKED, "Each time it was picked"]],
  ["passed", [Figure.PASSED, "Each time it was passed over"]],
  ["started_with", [Figure.STARTED_WITH, "Each seat that started with it"]],
  ["together", [Figure.TOGETHER, "Each seat that held both"]],
  ["alone", [Figure.ALONE, "Each seat that held just the first"]],
  ["neither", [Figure.NEITHER, "Each seat that held neither"]],
  ["seats", [Figure.SEATS, "Each seat"]],
]);

const integer = (text: string | null) =>
  text && /^-?\d{1,18}$/.test(text) ? BigInt(text) : undefined;

const fraction = (text: string | null) =>
  text && /^-?\d+(\.\d+)?(e-\d+)?$/.test(text) ? Number(text) : undefined;

function columnsFor([first]: Fact[], metric: string): Column<Fact>[] {
  const columns: (Column<Fact> | false)[] = [
    { name: "Turn", cell: (fact) => <ReplayLink {...fact} /> },
    first?.value !== undefined && {
      name: "Value",
      numeric: true,
      cell: ({ value, fractionalValue }) => exact(fractionalValue ?? value ?? 0),
    },
    first?.seat !== undefined && { name: "Seat", numeric: true, cell: ({ seat }) => seat },
    first?.won !== undefined && {
      name: "Result",
      cell: ({ won }) => (won ? "Won" : "Did not win"),
    },
    first?.metricValue !== undefined && {
      name: capital(metric),
      numeric: true,
      cell: ({ metricValue }) => exact(metricValue ?? 0),
    },
  ];
  return columns.filter((column) => column !== false);
}

export function Turns({ selection, query }: { selection: Selection; query: URLSearchParams }) {
  const [figure, name] = FIGURES.get(query.get("figure") ?? "") ?? [
    Figure.TRIGGERS,
    "Each trigger",
  ];
  const [minValue, maxValue, stage, stacks] = ["min", "max", "stage", "stacks"].map((key) =>
    integer(query.get(key)),
  );
  const [min, max] = [
    minValue ?? fraction(query.get("min")),
    maxValue ?? fraction(query.get("max")),
  ];
  const request = {
    ...requestFor(selection, query.get("stacks")),
    figure,
    minValue,
    maxValue,
    minFractionalValue: typeof min === "number" ? min : undefined,
    maxFractionalValue: typeof max === "number" ? max : undefined,
    stage,
    partner: query.get("partner") ?? "",
  };
  const list = usePages(
    (cursor, signal) => telemetry.listFacts({ ...request, cursor }, { signal }),
    (reply) => reply.facts,
    [statsHref(selection, {}), query.toString()],
  );

  // The list is the answer to a click, which may have been far from it.
  const place = useRef<HTMLDivElement>(null);
  const asked = query.has("figure") && query.toString();
  useEffect(() => {
    if (asked) place.current?.scrollIntoView({ block: "nearest" });
  }, [asked, list.loading]);

  const limits = [
    request.partner && `of ${selection.source} and ${request.partner}`,
    min !== undefined &&
      `of ${exact(min)}${max !== undefined && max !== min ? ` to ${exact(max)}` : ""}`,
    stage !== undefined && `at stage ${stage}`,
    stacks !== undefined && `with a stack of ${stacks}`,
  ];
  return (
    <div ref={place}>
      <Card title={[name, ...limits].filter(Boolean).join(" ")} class="turns">
        <Await loaded={list} what="the turns">
          {(facts) =>
            facts.length ? (
              <Table label="Turns" rows={facts} columns={columnsFor(facts, selection.metric)} />
            ) : (
              <Empty title="There are none">Choose another bar or figure.</Empty>
            )
          }
        </Await>
        <More list={list} />
      </Card>
    </div>
  );
}
