"""Measures Scoresheet beside Redis, PostgreSQL and pgn-extract. Exits 1 if a goal is missed."""

import argparse
import json
import os
import platform
import sys
from dataclasses import asdict
from pathlib import Path

from leaderboard import leaderboard
from neighbours import neighbours
from reads import reads
from scripts import languages, moves
from timers import timers
from works import Bench, Result, batches, cluster, disk, export, files, live, memory, turns, unary

ROOT = Path(__file__).resolve().parents[2]
WORKS = {
    work.__name__: work
    for work in [
        batches,
        live,
        unary,
        files,
        export,
        disk,
        turns,
        reads,
        languages,
        moves,
        memory,
        cluster,
        timers,
        neighbours,
        leaderboard,
    ]
}


def hardware() -> dict[str, object]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.split(": ")[1] for line in lines if line.startswith("model name")]
    return {
        "cpu": models[0] if models else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_gib": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
    }


def show(result: Result) -> None:
    line = f"{result.work:52} {result.value:7.2f}"
    if result.goal is not None:
        goal = f"{'at most' if result.at_most else 'at least'} {result.goal:.3g}"
        line += f"  {goal:14} {'met' if result.met else 'MISSED'}"
    print(line)
    for name, figures in result.figures.items():
        numbers = (f"{key} {v:,.{0 if v >= 100 else 2}f}" for key, v in figures.items())
        print(f"    {name:18} {', '.join(numbers)}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/run bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--runs", type=int, default=3, help="of each rival; the median is taken")
    parser.add_argument("--seconds", type=float, default=10, help="of each run")
    parser.add_argument("--pgn", type=Path, help="a file to import, in place of the usual games")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin", help="a build's bin/")
    parser.add_argument("--json", action="store_true", help="one JSON object a line")
    options = parser.parse_args()

    bench = Bench(options.programs.resolve(), options.runs, options.seconds, options.pgn)
    machine = hardware()
    print(
        json.dumps(machine)
        if options.json
        else "{cpu}, {cores} cores, {memory_gib} GiB".format(**machine)
    )
    all_met = True
    for work in options.only:
        for result in WORKS[work](bench):
            all_met &= result.met
            if options.json:
                print(json.dumps({**asdict(result), "met": result.met}))
            else:
                show(result)
            sys.stdout.flush()
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
