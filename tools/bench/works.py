"""Each piece of work that the benchmark measures, and its goal."""

import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import servers

Figures = dict[str, float]
PGN_EXTRACT = "/usr/games/pgn-extract"
GAME_EVENTS = 80  # A usual game of chess.


@dataclass
class Result:
    work: str
    value: float
    goal: float
    at_most: bool = False
    figures: dict[str, Figures] = field(default_factory=dict)  # By who, or what, was measured.

    @property
    def met(self) -> bool:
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
    yield Result("100 events a call, x the faster peer", rate_ratio(figures), 1.5, False, figures)


def live(bench: Bench) -> Iterator[Result]:
    with servers.scoresheet(bench.program) as ours, servers.redis() as redis:
        figures = bench.alternate(
            scoresheet=bench.timed(ours.target, work="live", matches=1000),
            redis=bench.timed(redis.target, clients=4, matches=1000, width=250),
        )
    yield Result("1,000 live matches, x Redis", rate_ratio(figures), 1.0, False, figures)


def unary(bench: Bench) -> Iterator[Result]:
    with servers.scoresheet(bench.program) as ours, servers.postgres() as table:
        figures = bench.alternate(
            scoresheet=bench.timed(ours.target, clients=64, matches=64),
            postgres=bench.timed(table.target, clients=64, matches=64),
        )
    yield Result("64 unary writers, x PostgreSQL", rate_ratio(figures), 1.0, False, figures)
    tail = figures["scoresheet"]["p99_ms"] / figures["postgres"]["p99_ms"]
    yield Result("64 unary writers, p99 x PostgreSQL's", tail, 1.0, at_most=True)


def make_pgn(bench: Bench, folder: Path) -> Path:
    """Bot games, cut to a usual length by pgn-extract, and repeated under tournament tags."""
    bench.run("simulate", "chess", "--matches=500", "--seed=bench", "--data", folder / "bots")
    whole = bench.run("export", "--all", "--format=pgn", "--data", folder / "bots")
    cut = [PGN_EXTRACT, "-s", "--quiet", "--notags", "--plylimit", str(GAME_EVENTS)]
    games = subprocess.check_output(cut, input=whole, text=True).strip().split("\n\n")
    with (folder / "games.pgn").open("w") as file:
        for number, moves in zip(range(40_000), itertools.cycle(games)):
            tags = {"Event": f"Open {number // 500}", "Site": "?", "Date": "2026.03.01"}
            tags |= {"Round": str(number), "White": f"White {number % 997}"}
            tags |= {"Black": f"Black {number % 991}", "Result": "1/2-1/2"}
            file.writelines(f'[{name} "{value}"]\n' for name, value in tags.items())
            file.write("\n" + re.sub(r"\*$", "1/2-1/2", moves.strip()) + "\n\n")
    return folder / "games.pgn"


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
    with tempfile.TemporaryDirectory(prefix="scoresheet-bench-") as name:
        folder = Path(name)
        pgn = bench.pgn or make_pgn(bench, folder)
        stores: list[Path] = []

        def import_afresh() -> Figures:
            stores.append(folder / f"store{len(stores)}")
            return {"seconds": seconds_for(bench.program, "import", pgn, "--data", stores[-1])}

        figures = bench.alternate(
            pgn_extract=lambda: {"seconds": seconds_for(PGN_EXTRACT, "-r", "-s", pgn)},
            scoresheet_import=import_afresh,
            verify=lambda: {
                "seconds": seconds_for(bench.program, "verify", "--all", "--data", stores[-1])
            },
        )
        events = json.loads(bench.run("verify", "--all", "--json", "--data", stores[-1]))["events"]
        imported = stored_bytes(bench, stores[-1]) / events
    for own in figures.values():
        own["per_second"] = events / own["seconds"]
    peer, ours, verify = (own["seconds"] for own in figures.values())
    yield Result("import, x pgn-extract", peer / ours, 1.0, False, figures)
    yield Result("verify --all, x pgn-extract", peer / verify, 5.0)
    yield Result("bytes for each imported event", imported, 32, at_most=True)


def disk(bench: Bench) -> Iterator[Result]:
    games = {"matches": 5000, "to": GAME_EVENTS}
    with servers.scoresheet(bench.program) as ours, servers.postgres() as table:
        events = bench.load(ours.target, work="live", **games)["events"]
        bench.run("compact", "--server", ours.target)
        own = sum(path.stat().st_size for path in (ours.folder / "data").rglob("*")) / events
        bench.load(table.target, clients=4, batch=GAME_EVENTS, **games)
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
