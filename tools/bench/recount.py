"""Counts what `stats` reports, the plain way: from every line that `effects` prints."""

import json
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Line = dict[str, Any]
Counts = dict[str, Counter[str]]  # By source, then by the figure's name.


@dataclass
class Program:
    """The command line, on one store: `where` is `--server ADDRESS` or `--data DIR`."""

    path: str
    where: list[str]

    def command(self, *arguments: str) -> list[str]:
        return [self.path, *arguments, "--json", *self.where]

    def lines(self, *arguments: str) -> Iterator[Line]:
        with subprocess.Popen(self.command(*arguments), stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            yield from map(json.loads, process.stdout)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, process.args)


@dataclass
class Recount:
    counts: Counts = field(default_factory=lambda: defaultdict(Counter))
    trigger_seconds: float = 0  # For the triggers alone: the least that any recount must do.

    def add(self, source: str, figure: str, won: bool) -> None:
        self.counts[source][figure] += 1
        self.counts[source][f"{figure} and won"] += won


def bucket(value: int) -> int:
    """The least value that shares this one's sign and top seven bits."""
    width = 1 << max(0, abs(value).bit_length() - 7)
    size = abs(value) // width * width
    return size if value >= 0 else -(size + width - 1)


def recount(program: Program, game: str) -> Recount:
    matches = program.lines("matches", "--game", game, "--finished")
    winners = {line["match"]: line["outcome"]["winners"] for line in matches}

    def effects(kind: str) -> Iterator[Line]:
        return program.lines("effects", "--game", game, "--finished", "--kind", kind)

    result = Recount()
    began = time.perf_counter()
    count_triggers(effects("relic_effect"), result.counts)
    result.trigger_seconds = time.perf_counter() - began
    count_holdings(effects("offered"), effects("gained"), winners, result)
    result.counts = {source: without_zeros(counts) for source, counts in result.counts.items()}
    return result


def count_triggers(effects: Iterator[Line], counts: Counts) -> None:
    last_match: dict[str, str] = {}
    for effect in effects:
        figures = counts[effect["source"]]
        figures["triggers"] += 1
        figures["total_value"] += effect["value"]
        figures[f"values from {bucket(effect['value'])}"] += 1
        figures["matches_triggered"] += last_match.get(effect["source"]) != effect["match"]
        last_match[effect["source"]] = effect["match"]


def count_holdings(
    offered: Iterator[Line], gained: Iterator[Line], winners: dict[str, list[int]], result: Recount
) -> None:
    def places(effects: Iterator[Line]) -> set[tuple[str, str, int, int]]:
        return {
            (e["source"], e["match"], e["details"]["seat"], e["details"]["stage"]) for e in effects
        }

    offers, gains = places(offered), places(gained)
    for source, match, seat, stage in offers:
        answer = "picked" if (source, match, seat, stage) in gains else "passed"
        result.add(source, f"{answer} at {stage}", seat in winners[match])
    for source, match, seat, stage in gains - offers:
        if stage == 0:
            result.add(source, "started_with", seat in winners[match])
    for source, match, seat in {gain[:3] for gain in gains}:
        result.add(source, "held", seat in winners[match])
    for source, _ in {gain[:2] for gain in gains}:
        result.counts[source]["matches_held"] += 1


def without_zeros(counts: Counter[str]) -> Counter[str]:
    return Counter({name: count for name, count in counts.items() if count != 0})


def counts_in(stats: list[Line]) -> Counts:
    """The lines of `stats --json`, in the form of a recount."""
    counts = {}
    for line in stats:
        plain = ["triggers", "total_value", "matches_triggered", "matches_held"]
        figures = Counter({name: line[name] for name in plain})
        figures.update({f"values from {b['min_value']}": b["triggers"] for b in line["buckets"]})
        rates = {name: line[name] for name in ["held", "started_with"]}
        for stage in line["stages"]:
            rates |= {f"{name} at {stage['stage']}": stage[name] for name in ["picked", "passed"]}
        for name, rate in rates.items():
            figures[name], figures[f"{name} and won"] = rate["sample"], rate["count"]
        counts[line["source"]] = without_zeros(figures)
    return counts
