"""Checks the summaries of many simulated matches against a recount, and times both.

Run it with `tools/run bench-stats`. It exits 1 if a check fails or a goal is missed.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Self

from recount import Counts, Line, Program, counts_in, recount

GAME = "relics"
STATS = ("stats", "--game", GAME)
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
        self.program = Program(self.path, ["--server", found[1]])
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def crash(self) -> None:
        self.__exit__()
        self.__enter__()

    def seconds_for(self, *arguments: str) -> float:
        began = time.perf_counter()
        subprocess.run(self.program.command(*arguments), stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    def simulate(self, matches: int) -> float:
        return self.seconds_for("simulate", GAME, "--matches", str(matches), "--quiet")

    def stats(self, *options: str) -> list[Line]:
        return list(self.program.lines(*STATS, *options))

    def counted(self) -> int:
        """The matches in the summaries now."""
        command = self.program.command(*STATS, "--no-wait")
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        found = re.search(r'"matches":(\d+)', done.stdout)
        return int(found[1]) if found else 0

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        command = self.program.command(*arguments)
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


class Report:
    def __init__(self) -> None:
        self.failed = False

    def check(self, holds: bool, claim: str) -> None:
        print(f"{'ok    ' if holds else 'FAILED'} {claim}", flush=True)
        self.failed |= not holds

    def note(self, text: str) -> None:
        print(f"       {text}", flush=True)

    def compare(self, server: Server, expected: Counts, when: str) -> None:
        equal = bool(expected) and counts_in(server.stats()) == expected
        self.check(equal, f"the summaries equal the recount {when}")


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
    """Returns the seconds that a recount of the triggers took."""
    import_s = server.simulate(matches)
    report.note(f"stored {matches:,} in {import_s:.1f} s; upkeep counted {server.counted():,}")
    survived = crash_in_update(server, matches)
    if timed:  # A few matches may all be counted before the signal arrives.
        report.check(0 < survived < matches, f"kill -9 came in mid-update, at {survived:,} matches")

    began = time.perf_counter()
    expected = recount(server.program, GAME)
    figures = sum(map(len, expected.counts.values()))
    report.note(f"recounted {figures:,} figures in {time.perf_counter() - began:.1f} s")
    report.compare(server, expected.counts, "after kill -9 in an update")

    rebuild_s = server.seconds_for("rebuild")
    report.compare(server, expected.counts, f"after a rebuild, which took {rebuild_s:.1f} s")

    cut_short = crash_in_rebuild(server, rebuild_s / 2)
    if timed:
        report.check(cut_short, "kill -9 came in mid-rebuild")
    report.compare(server, expected.counts, "after kill -9 in a rebuild")
    server.seconds_for("rebuild")
    report.compare(server, expected.counts, "once that rebuild is finished")
    return expected.trigger_seconds


def check_speed(large: Server, small: Server, recount_s: float, report: Report) -> None:
    runs = [(large.seconds_for(*STATS), small.seconds_for(*STATS)) for _ in range(TIMED_RUNS)]
    large_s, small_s = (statistics.median(times) for times in zip(*runs, strict=True))
    report.note(f"stats takes {large_s * 1000:.1f} ms, and {small_s * 1000:.1f} ms on a tenth")
    report.note(f"a recount of the triggers alone takes {recount_s:.1f} s")
    report.check(recount_s >= 100 * large_s, f"{recount_s / large_s:,.0f} times as fast (goal 100)")
    report.check(large_s <= 2 * small_s, f"{large_s / small_s:.2f} times a tenth's time (goal 2)")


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
                small.simulate(max(1, options.matches // 10))
                small.stats()
                check_speed(large, small, recount_s, report)
    return int(report.failed)


if __name__ == "__main__":
    sys.exit(main())
