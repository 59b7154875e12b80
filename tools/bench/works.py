"""Each piece of work that the benchmark measures, and its goal."""

import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import games
import servers

Figures = dict[str, float]


@dataclass
class Result:
    work: str
    value: float
    goal: float | None = None
    at_most: bool = False
    figures: dict[str, Figures] = field(default_factory=dict)  # By who, or what, was measured.

    @property
    def met(self) -> bool:
        if self.goal is None:
            return True
        return self.value <= self.goal if self.at_most else self.value >= self.goal


@dataclass
class Bench:
    programs: Path
    runs: int
    seconds: float
    pgn: Path | None
    serial: Iterator[int] = field(default_factory=itertools.count)

    @property
    def program(self) -> Path:
        return self.programs / "scoresheet"

    def load(self, target: str, **flags: object) -> Figures:
        flags = {"target": target, "prefix": f"r{next(self.serial)}-", **flags}
        command = [self.programs / "bench-load", *(f"--{name}={v}" for name, v in flags.items())]
        return dict(json.loads(subprocess.check_output(list(map(str, command)))))

    def timed(self, target: str, **flags: object) -> Callable[[], Figures]:
        return lambda: self.load(target, seconds=self.seconds, **flags)

    def alternate(self, **rivals: Callable[[], Figures]) -> dict[str, Figures]:
        """The median of each figure, with the rivals taking turns."""
        runs = [{name: run() for name, run in rivals.items()} for _ in range(self.runs)]
        return {
            name: {key: statistics.median(run[name][key] for run in runs) for key in runs[0][name]}
            for name in rivals
        }

    def at_its_best(self, url: str, counts: list[int], batch: int) -> Callable[[], Figures]:
        def trial(clients: int) -> float:
            flags = {"clients": clients, "matches": clients, "batch": batch, "to": 1_000_000}
            return self.load(url, seconds=self.seconds / 5, **flags)["per_second"]

        best = max(counts, key=trial)
        run = self.timed(url, clients=best, matches=max(best, 64), batch=batch)
        return lambda: {**run(), "clients": best}

    def run(self, *arguments: object) -> str:
        return subprocess.check_output(list(map(str, [self.program, *arguments])), text=True)


def rate_ratio(figures: dict[str, Figures]) -> float:
    """Ours, over the best of the others."""
    rates = {name: own["per_second"] for name, own in figures.items()}
    return rates.pop("scoresheet") / max(rates.values())


def batches(bench: Bench) -> Iterator[Result]:
    with (
        servers.scoresheet(bench.program) as ours,
        servers.redis() as redis,
        servers.postgres() as table,
    ):
        figures = bench.alternate(
            scoresheet=bench.timed(ours.target, clients=16, matches=64, batch=100),
            redis=bench.timed(redis.target, clients=16, matches=64, batch=100),
            postgres=bench.at_its_best(table.target, [2, 4, 8, 16, 32], batch=100),
        )
    yield Result("100 events a call, x the faster peer", rate_ratio(figures), 2, False, figures)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="scoresheet-bench-") as name:
        yield Path(name)


def live(bench: Bench) -> Iterator[Result]:
    def against_redis(ours: servers.Running, **play: object) -> dict[str, Figures]:
        with servers.redis() as redis:
            return bench.alternate(
                scoresheet=bench.timed(ours.target, work="live", open=1000, **play),
                redis=bench.timed(redis.target, clients=4, open=250, width=250, **play),
            )

    with scratch() as folder:
        chess = games.chess_games(bench.program, folder)
        matches = max(int(2000 * bench.seconds), 4000)
        with servers.scoresheet(bench.program) as ours:
            figures = against_redis(ours, games=chess, matches=matches)
        yield Result("1,000 live matches, x Redis", rate_ratio(figures), 1.0, False, figures)

        script = games.ROOT / "examples/lua/plunder.lua"
        with servers.scoresheet(bench.program) as ours:
            for place in f"--data={folder / 'bots-plunder'}", f"--server={ours.target}":
                bench.run("rules", "add", script, "--no-check", place)
            plunder = folder / "plunder.jsonl"
            plunder.write_text(games.simulated(bench.program, folder, "plunder", 500))
            figures = against_redis(ours, games=plunder, matches=matches // 2)
        yield Result("the same of a Lua game, x Redis", rate_ratio(figures), figures=figures)

        with (
            servers.postgres() as database,
            servers.scoresheet(bench.program, store=database.target) as ours,
        ):
            figures = against_redis(ours, games=chess, matches=matches // 2)
        yield Result("the same on PostgreSQL, x Redis", rate_ratio(figures), figures=figures)


def unary(bench: Bench) -> Iterator[Result]:
    with servers.scoresheet(bench.program) as ours, servers.postgres() as table:
        figures = bench.alternate(
            scoresheet=bench.timed(ours.target, clients=64, matches=64),
            postgres=bench.timed(table.target, clients=64, matches=64),
        )
    yield Result("64 unary writers, x PostgreSQL", rate_ratio(figures), 1.2, False, figures)
    tail = figures["scoresheet"]["p99_ms"] / figures["postgres"]["p99_ms"]
    yield Result("64 unary writers, p99 x PostgreSQL's", tail, 1.0, at_most=True)


def stored_bytes(bench: Bench, data: Path) -> int:
    bench.run("compact", "--data", data)
    return sum(path.stat().st_size for path in data.rglob("*") if path.is_file())


def seconds_for(*command: object) -> float:
    began = time.perf_counter()
    quiet = subprocess.DEVNULL
    done = subprocess.run(list(map(str, command)), stdout=quiet, stderr=quiet, check=False)
    if done.returncode > 1:  # 1 is a game refused.
        done.check_returncode()
    return time.perf_counter() - began


def files(bench: Bench) -> Iterator[Result]:
    with scratch() as folder:
        pgn = bench.pgn or games.chess_games(bench.program, folder, 40_000)
        stores: list[Path] = []

        def timed(*command: object) -> Callable[[], Figures]:
            return lambda: {"seconds": seconds_for(bench.program, *command, "--data", stores[-1])}

        def import_afresh() -> Figures:
            stores.append(folder / f"store{len(stores)}")
            return timed("import", pgn)()

        figures = bench.alternate(
            pgn_extract=lambda: {"seconds": seconds_for(games.PGN_EXTRACT, "-r", "-s", pgn)},
            scoresheet_import=import_afresh,
            summaries=timed("stats", "--game=chess"),
            verify=timed("verify", "--all"),
        )
        events = json.loads(bench.run("verify", "--all", "--json", "--data", stores[-1]))["events"]
        imported = stored_bytes(bench, stores[-1]) / events
    for own in figures.values():
        own["per_second"] = events / own["seconds"]
    peer, ours, summaries, verify = (own["seconds"] for own in figures.values())
    yield Result("import, x pgn-extract", peer / ours, 1.0, False, figures)
    yield Result("import and summaries, x pgn-extract", peer / (ours + summaries))
    has_sha = re.search(r"\b(sha_ni|sha2)\b", Path("/proc/cpuinfo").read_text())
    yield Result("verify --all, x pgn-extract", peer / verify, 5 if has_sha else 3)
    yield Result("bytes for each imported event", imported, 21, at_most=True)


def export(bench: Bench) -> Iterator[Result]:
    with scratch() as folder:
        script = games.ROOT / "examples/lua/nim.lua"
        bench.run("rules", "add", script, "--no-check", "--data", folder / "bots-nim")
        matches = folder / "nim.jsonl"
        matches.write_text(games.simulated(bench.program, folder, "nim", 20_000))
        store = ["--data", folder / "store"]

        def import_afresh() -> Figures:
            shutil.rmtree(folder / "store", ignore_errors=True)
            bench.run("rules", "add", script, "--no-check", *store)
            return {"seconds": seconds_for(bench.program, "import", matches, *store)}

        figures = bench.alternate(
            imported=import_afresh,
            exported=lambda: {"seconds": seconds_for(bench.program, "export", "--all", *store)},
        )
    ratio = figures["exported"]["seconds"] / figures["imported"]["seconds"]
    yield Result("export of small matches, x their import", ratio, 1.5, True, figures)


def disk(bench: Bench) -> Iterator[Result]:
    with (
        scratch() as folder,
        servers.scoresheet(bench.program) as ours,
        servers.postgres() as table,
    ):
        play = {"games": games.chess_games(bench.program, folder), "matches": 5000}
        events = bench.load(ours.target, work="live", open=1000, **play)["events"]
        bench.run("stats", "--game=chess", "--server", ours.target)
        bench.run("compact", "--server", ours.target)
        own = sum(path.stat().st_size for path in (ours.folder / "data").rglob("*")) / events
        events = bench.load(table.target, clients=4, batch=1000, **play)["events"]
        servers.sql(table.target, "VACUUM FULL events")
        peer = int(servers.sql(table.target, "SELECT pg_total_relation_size('events')")) / events
    figures = {"scoresheet": {"bytes": own}, "postgres": {"bytes": peer}}
    yield Result("bytes for each event played live", own, 32, True, figures)
    yield Result("bytes for each event played live, x PostgreSQL's", own / peer, 1 / 3, True)


def turns(bench: Bench) -> Iterator[Result]:
    with servers.scoresheet(bench.program) as ours:
        lengths = {"short": 1000, "long": 100_000}
        for name, length in lengths.items():
            bench.load(ours.target, prefix=name, batch=100, to=length)
        figures = bench.alternate(
            **{
                name: bench.timed(ours.target, work="reads", prefix=name, to=length)
                for name, length in lengths.items()
            }
        )
    ratio = figures["long"]["p99_ms"] / figures["short"]["p99_ms"]
    yield Result("a random turn of 100,000, p99 x that of 1,000", ratio, 2.0, True, figures)


def memory(bench: Bench) -> Iterator[Result]:
    figures: dict[str, Figures] = {}
    with servers.scoresheet(bench.program) as small, servers.scoresheet(bench.program) as large:
        sizes = {"small": (small, 10_000), "large": (large, 100_000)}
        for server, matches in sizes.values():
            bench.load(server.target, prefix="m", clients=32, matches=matches, batch=100, to=100)
        events = {"small": 100, "large": 100}

        def append(name: str) -> Callable[[], Figures]:
            def once_round() -> Figures:
                server, matches = sizes[name]
                events[name] += 1
                span = {"from": events[name] - 1, "to": events[name]}
                return bench.load(server.target, prefix="m", clients=8, matches=matches, **span)

            return once_round

        figures = bench.alternate(
            **{f"{name}_append": append(name) for name in sizes},
            **{
                f"{name}_read": bench.timed(
                    server.target, work="reads", prefix="m", matches=matches, to=100
                )
                for name, (server, matches) in sizes.items()
            },
        )
        yield Result("MiB with 100,000 open matches", large.peak_memory_mib(), 512, True, figures)
    for work in ["append", "read"]:
        ratio = figures[f"large_{work}"]["p99_ms"] / figures[f"small_{work}"]["p99_ms"]
        yield Result(f"{work} p99 there, x that at a tenth of the size", ratio, 1.5, at_most=True)


def cluster(bench: Bench) -> Iterator[Result]:
    sys.path.append(str(Path(__file__).resolve().parents[1] / "cluster"))
    from cluster import SERVERS, Cluster

    with Cluster(bench.program) as nodes:
        os.environ["PGPASSWORD"] = nodes.password
        servers.sql(f"{nodes.url}?target_session_attrs=read-write", servers.TABLE)
        figures = bench.alternate(
            scoresheet=bench.timed(nodes.at[SERVERS[0]], clients=16, matches=64, batch=100),
            postgres=bench.at_its_best(nodes.url, [2, 4, 8, 16, 32], batch=100),
        )
    yield Result(
        "100 events a call on a cluster, x plain inserts", rate_ratio(figures), 0.7, False, figures
    )
