"""Counts what `stats` reports again, in DuckDB, from the tables of `export --tables`."""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[2] / "build/python"))  # tools/run fills it.
import duckdb

Line = dict[str, Any]
Figures = dict[tuple[str, str, str], float]  # By segment, source or pair, and the figure's name.

METRICS = {"win": "s.won::INT", "score": "s.score::DOUBLE", "rank": "s.rank::INT"}
ARMS = ["neither", "first_alone", "second_alone", "together"]

VIEWS = """
CREATE OR REPLACE TEMP TABLE chosen AS
  SELECT match, seat, m.seats, {metric} AS y, coalesce(({by})::VARCHAR, '') AS segment
  FROM seats s JOIN matches m USING (match) WHERE m.counted AND ({where}) AND y IS NOT NULL;
CREATE OR REPLACE TEMP TABLE owned AS
  SELECT c.*, kind, source, value, stage FROM effects JOIN chosen c USING (match, seat)
  WHERE NOT undone AND kind IN ('offered', 'gained', 'relic_effect');
CREATE OR REPLACE TEMP TABLE by_stage AS
  SELECT segment, source, match, seat, seats, y, stage::INT AS stage,
    bool_or(kind = 'offered') AS offered, bool_or(kind = 'gained') AS gained
  FROM owned WHERE kind != 'relic_effect' GROUP BY ALL;
CREATE OR REPLACE TEMP TABLE held AS
  SELECT DISTINCT segment, source, match, seat, y FROM by_stage WHERE gained;
CREATE OR REPLACE TEMP VIEW offers AS SELECT *, gained::INT AS arm FROM by_stage WHERE offered;
CREATE OR REPLACE TEMP VIEW starts AS
  SELECT c.*, n.source, (b.match IS NOT NULL)::INT AS arm
  FROM chosen c JOIN (SELECT DISTINCT segment, source FROM owned) n USING (segment)
  LEFT JOIN (FROM by_stage WHERE stage = 0 AND NOT offered) b USING (match, seat, source);
CREATE OR REPLACE TEMP VIEW pairs AS
  SELECT c.*, coalesce(stage, 0) AS stage, first || '+' || second AS source,
    (a.match IS NOT NULL)::INT + 2 * (b.match IS NOT NULL)::INT AS arm
  FROM chosen c
  LEFT JOIN (SELECT match, seat, max(stage) AS stage FROM by_stage GROUP BY ALL) USING (match, seat)
  JOIN (SELECT DISTINCT x.segment, x.source AS first, z.source AS second
        FROM held x JOIN held z USING (match, seat) WHERE x.source < z.source) USING (segment)
  LEFT JOIN held a ON (a.match, a.seat, a.source) = (c.match, c.seat, first)
  LEFT JOIN held b ON (b.match, b.seat, b.source) = (c.match, c.seat, second);
"""

# Within each stratum that has every arm, weighted as docs/reference/statistics.md says.
CONTRAST = """
SELECT segment, source, sum(weight * contrast) / sum(weight) FROM (
  SELECT segment, source, 1 / sum(1 / n) AS weight, sum({signs}[arm + 1] * mean) AS contrast
  FROM (SELECT segment, source, {stratum} AS stratum, arm, count(*) AS n, avg(y) AS mean
        FROM {table} GROUP BY ALL)
  GROUP BY segment, source, stratum HAVING count(*) = len({signs})
) GROUP BY ALL
"""


def bucket(value: float) -> float:
    """The end of the value's bucket that is nearer to 0."""
    exact = Decimal(repr(value))
    rounded = (
        Context(3, ROUND_HALF_UP).plus(exact)
        if abs(value) < 100
        else exact.to_integral_value(ROUND_HALF_UP)
    )
    if rounded != int(rounded):
        return float(rounded)
    size = abs(int(rounded))
    dropped = max(0, size.bit_length() - 7)
    return math.copysign(size >> dropped << dropped, value) + 0.0


class Tables:
    """The four tables in `folder`, loaded with no options."""

    def __init__(self, folder: Path, extension: str = "csv") -> None:
        self.database = duckdb.connect(config={"temp_directory": str(folder / "spill")})
        for name in ("matches", "seats", "events", "effects"):
            self.database.execute(f"CREATE VIEW {name} AS FROM '{folder / name}.{extension}'")

    def rows(self, query: str) -> list[Any]:
        return list(self.database.execute(query).fetchall())

    def recount(self, by: str = "''", where: str = "true", metric: str = "win") -> Figures:
        """`by` and `where` are SQL about a match `m` and its seat `s`."""
        self.database.execute(VIEWS.format(by=by, where=where, metric=METRICS[metric]))
        figures: Figures = {}

        def add(names: list[str], query: str) -> None:
            for segment, source, *values in self.rows(query):
                for name, value in zip(names, values, strict=True):
                    figures[segment, source, name] = value

        def add_rate(table: str, name: str, value: str = "y") -> None:
            query = (
                f"SELECT segment, source, {name}, count(*), avg({value}) FROM {table} GROUP BY ALL"
            )
            for segment, source, figure, sample, mean in self.rows(query):
                figures[segment, source, f"{figure} sample"] = sample
                figures[segment, source, figure] = mean

        def add_contrast(name: str, table: str, stratum: str, signs: list[int]) -> None:
            add([name], CONTRAST.format(table=table, stratum=stratum, signs=signs))

        count = "SELECT segment, source, count(DISTINCT match)"
        triggers = "FROM owned WHERE kind = 'relic_effect' GROUP BY ALL"
        seats = "(SELECT *, '' AS source FROM chosen)"
        add(["matches"], f"{count} FROM {seats} GROUP BY ALL")
        add(["matches_held"], f"{count} FROM held GROUP BY ALL")
        add(
            ["matches_triggered", "triggers", "total_value"],
            f"{count}, count(*), sum(value) {triggers}",
        )
        add_rate(seats, "'wins'")
        of_segment = "(SELECT count(DISTINCT match) FROM chosen c WHERE c.segment = owned.segment)"
        add(["trigger_rate"], f"{count} / any_value({of_segment}) {triggers}")
        add_rate("held", "'held'")
        add_rate("offers", "'pick_rate'", "arm")
        add_rate("offers", "['passed', 'picked'][arm + 1]")
        add_rate("offers", "['passed at ', 'picked at '][arm + 1] || stage")
        add_rate("starts", "['started_without', 'started_with'][arm + 1]")
        add_rate("pairs", f"{ARMS}[arm + 1]")
        size = "0" if metric == "win" else "seats"
        add_contrast("pick_advantage", "offers", f"[stage, {size}]", [-1, 1])
        add_contrast("start_advantage", "starts", f"[{size}]", [-1, 1])
        add_contrast("synergy", "pairs", "[stage, seats]", [1, -1, -1, 1])
        return figures | buckets_of(
            self.rows(f"SELECT segment, source, value, count(*) {triggers}")
        )


def buckets_of(values: list[Any]) -> Figures:
    buckets: dict[tuple[str, str], Counter[float]] = defaultdict(Counter)
    for segment, source, value, triggers in values:
        buckets[segment, source][bucket(value)] += triggers
    figures: Figures = {}
    for (segment, source), counts in buckets.items():
        so_far = 0
        for value, triggers in sorted(counts.items()):
            figures[segment, source, f"values of {value}"] = triggers
            so_far += triggers
            for percent in (50, 90, 99):
                if 100 * so_far >= percent * counts.total():
                    figures.setdefault((segment, source, f"p{percent}"), value)
    return figures


def figures_in(lines: Iterable[Line]) -> Figures:
    """The lines of `stats --json` and `stats --pairs --json`, in the form of a recount."""
    figures: Figures = {}
    for line in lines:
        segment = "".join(line.get("segment", {}).values())
        source = line.get("source") or "+".join(line["sources"])
        own = {
            name: line.get(name, 0)
            for name in [
                "matches_held",
                "matches_triggered",
                "triggers",
                "total_value",
                "p50",
                "p90",
                "p99",
            ]
        }
        own["trigger_rate"] = line.get("trigger_rate", {}).get("rate", 0)
        for counted in line.get("buckets", []):
            nearest = min(counted["min_value"], counted["max_value"], key=abs)
            own[f"values of {float(counted.get('fractional_value', nearest))}"] = counted[
                "triggers"
            ]
        for name in ["pick_advantage", "start_advantage", "synergy"] & line.keys():
            own[name] = line[name]["difference"]
        names = ["held", "pick_rate", "picked", "passed", "started_with", "started_without", *ARMS]
        rates = {name: line[name] for name in names if name in line}
        for stage in line.get("stages", []):
            rates |= {f"{name} at {stage['stage']}": stage[name] for name in ["picked", "passed"]}
        for name, rate in rates.items():
            own |= {name: rate["rate"], f"{name} sample": rate["sample"]}
        figures |= {(segment, source, name): value for name, value in own.items()}
        figures[segment, "", "matches"] = line["matches"]
        figures[segment, "", "wins"] = line["wins"]["rate"]
        figures[segment, "", "wins sample"] = line["wins"]["sample"]
    return figures


def disagreements(reported: Figures, recounted: Figures) -> list[str]:
    """A figure that one lacks is 0 there."""
    pairs = {key: (reported.get(key, 0), recounted.get(key, 0)) for key in reported | recounted}
    return [
        f"{key}: {ours}, but the recount has {theirs}"
        for key, (ours, theirs) in pairs.items()
        if not math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-9)
    ]
