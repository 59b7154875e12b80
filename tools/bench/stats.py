"""Checks the summaries of many simulated matches against a recount in DuckDB, and times both.

Run it with `tools/run bench-stats`. It exits 1 if a check fails or a goal is missed.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Self

from recount import Figures, Line, Tables, disagreements, figures_in

GAME = "relics"
STATS = ("stats", "--game", GAME)
PATCH = {"safeguard_prism": {"shield_percent": 8}}  # The second half of the matches has it.
TIMED_RUNS = 21
PATIENCE_S = 60


class Server:
    def __init__(self, path: str, folder: Path) -> None:
        self.path = path
        self.folder = folder
        folder.mkdir()

    def __enter__(self) -> Self:
        log = self.folder / "log"
        command = [self.path, "serve", "--data", str(self.folder / "data")]
        with log.open("w") as stderr:
            self.process = subprocess.Popen(
                [*command, "--listen", "127.0.0.1:0", "--http", "off"], stderr=stderr
            )
        deadline = time.monotonic() + PATIENCE_S
        while not (found := re.search(r"listening on (\S+:\d+)\D", log.read_text())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                sys.exit(f"the server did not start:\n{log.read_text()}")
            time.sleep(0.01)
        self.address = found[1]
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def crash(self) -> None:
        self.__exit__()
        self.__enter__()

    def command(self, *arguments: str) -> list[str]:
        return [self.path, *arguments, "--json", "--server", self.address]

    def seconds_for(self, *arguments: str) -> float:
        began = time.perf_counter()
        subprocess.run(self.command(*arguments), stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    def simulate(self, matches: int) -> float:
        patch = self.folder / "patch.json"
        patch.write_text(json.dumps(PATCH))
        half = ("simulate", GAME, "--matches", str(max(1, matches // 2)), "--quiet")
        return self.seconds_for(*half) + self.seconds_for(*half, "--profile", str(patch))

    def stats(self, *options: str) -> list[Line]:
        printed = subprocess.check_output(self.command(*STATS, *options))
        return list(map(json.loads, printed.splitlines()))

    def comparison(self) -> tuple[str, ...]:
        """The options that compare the two profiles."""
        return ("--compare", *sorted({line["profile_id"] for line in self.stats()}))

    def counted(self) -> int:
        """The matches in the summaries now."""
        command = self.command(*STATS, "--no-wait", "--merge")
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        found = re.search(r'"matches":(\d+)', done.stdout)
        return int(found[1]) if found else 0

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        command = self.command(*arguments)
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


class Report:
    def __init__(self) -> None:
        self.failed = False

    def check(self, holds: bool, claim: str) -> None:
        print(f"{'ok    ' if holds else 'FAILED'} {claim}", flush=True)
        self.failed |= not holds

    def note(self, text: str) -> None:
        print(f"       {text}", flush=True)

    def check_equal(self, lines: list[Line], expected: Figures, claim: str) -> None:
        wrong = disagreements(figures_in(lines), expected)
        self.check(bool(expected) and not wrong, claim)
        for text in wrong[:10]:
            self.note(text)

    def compare(self, server: Server, expected: Figures, when: str) -> None:
        lines = server.stats() + server.stats("--pairs")
        for line in lines:
            line["segment"] = {"profile": line["profile_id"]}
        self.check_equal(lines, expected, f"the summaries equal the recount {when}")

    def compare_sides(self, server: Server, expected: Figures) -> None:
        option, *profiles = server.comparison()
        lines = server.stats(option, *profiles) + server.stats(option, *profiles, "--pairs")
        sides = [
            line[side] | {"segment": {"profile": profile}}
            for line in lines
            for side, profile in zip(["before", "after"], profiles, strict=True)
        ]
        self.check_equal(sides, expected, "so do both sides of a comparison")


def crash_in_update(server: Server, matches: int) -> int:
    """Kills the server as its summaries pass half of what they lack. Returns what survived."""
    halfway = (server.counted() + matches) // 2
    with server.start(*STATS) as waiting:
        while waiting.poll() is None and server.counted() < halfway:
            time.sleep(0.02)
        server.crash()
    return server.counted()


def crash_in_rebuild(server: Server, after_s: float) -> bool:
    """Returns whether the rebuild was cut short."""
    with server.start("rebuild") as rebuilding:
        time.sleep(after_s)
        server.crash()
    return rebuilding.returncode != 0


def check_counts(server: Server, matches: int, report: Report, timed: bool) -> float:
    """Returns the seconds that the export and the recount took."""
    import_s = server.simulate(matches)
    report.note(f"stored {matches:,} in {import_s:.1f} s; upkeep counted {server.counted():,}")
    survived = crash_in_update(server, matches)
    if timed:  # A few matches may all be counted before the signal arrives.
        report.check(0 < survived < matches, f"kill -9 came in mid-update, at {survived:,} matches")

    folder = server.folder / "tables"
    export_s = server.seconds_for("export", "--tables", str(folder))
    began = time.perf_counter()
    expected = Tables(folder).recount(by="m.profile_id")
    recount_s = time.perf_counter() - began
    megabytes = sum(table.stat().st_size for table in folder.glob("*.csv")) / 1e6
    report.note(f"exported {megabytes:,.0f} MB in {export_s:.1f} s")
    report.note(f"recounted {len(expected):,} figures in {recount_s:.1f} s")
    report.compare(server, expected, "after kill -9 in an update")
    report.compare_sides(server, expected)

    rebuild_s = server.seconds_for("rebuild")
    report.compare(server, expected, f"after a rebuild, which took {rebuild_s:.1f} s")

    cut_short = crash_in_rebuild(server, rebuild_s / 2)
    if timed:
        report.check(cut_short, "kill -9 came in mid-rebuild")
    report.compare(server, expected, "after kill -9 in a rebuild")
    server.seconds_for("rebuild")
    report.compare(server, expected, "once that rebuild is finished")
    return export_s + recount_s


def check_speed(large: Server, small: Server, recount_s: float, report: Report) -> None:
    for options in [(), ("--pairs",), large.comparison()]:
        query = (*STATS, *options)
        runs = [(large.seconds_for(*query), small.seconds_for(*query)) for _ in range(TIMED_RUNS)]
        large_s, small_s = (statistics.median(times) for times in zip(*runs, strict=True))
        name = " ".join(["stats", *options[:1]])
        report.note(f"{name} takes {large_s * 1000:.1f} ms, and {small_s * 1000:.1f} ms on a tenth")
        speed = f"{recount_s / large_s:,.0f} times as fast as the export and recount (goal 100)"
        report.check(recount_s >= 100 * large_s, speed)
        report.check(
            large_s <= 2 * small_s, f"{large_s / small_s:.2f} times a tenth's time (goal 2)"
        )
    scan_s = large.seconds_for(*STATS, "--pairs", "--by", "setup.party")
    report.note(f"pairs by a field of the setup, which folds every match, take {scan_s:.1f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bin/scoresheet")
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--untimed", action="store_true", help="check only the counts")
    options = parser.parse_args()

    report = Report()
    with (
        tempfile.TemporaryDirectory(prefix="scoresheet-bench-") as folder,
        Server(options.program, Path(folder, "large")) as large,
    ):
        recount_s = check_counts(large, options.matches, report, timed=not options.untimed)
        if not options.untimed:
            with Server(options.program, Path(folder, "small")) as small:
                small.simulate(options.matches // 10)
                small.stats()
                check_speed(large, small, recount_s, report)
    return int(report.failed)


if __name__ == "__main__":
    sys.exit(main())
