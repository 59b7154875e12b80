"""Live play beside each bad neighbour in turn, against the same play alone."""

import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import servers
from works import Bench, Figures, Result

MATCHES = 200
MOVES_A_SECOND = 1000  # In all.
HEAD_START_S = 1.5  # For the neighbour to connect and get going.
ENDLESS = """return {name = "endless", init = function() return {} end,
  apply = function() while true do end end}"""

# For each: the claims of its token, and its load.
NEIGHBOURS: dict[str, tuple[list[str], dict[str, object]]] = {
    "large polls": (["--role=player", "--match=idle0", "--seat=0"], {"work": "polls"}),
    "a looping script": (["--role=backend"], {"work": "script"}),
    "huge batches": (["--role=backend"], {"clients": 2, "matches": 64, "batch": 16_384}),
    "a full verify": (["--role=admin"], {"work": "verify"}),
    "a preview": (["--role=admin"], {"work": "preview"}),
    "erasures": (["--role=admin"], {"work": "erasures"}),
    "1,000 followers": (["--role=spectator", "--game=*", "--rate=2000"], {"work": "followers"}),
}

# What the machine itself adds: the server does not know of this one.
CONTROL = "a busy loop outside the server"


@dataclass
class Scenario:
    """A server with keys, whose store has a past for the neighbours to work on."""

    bench: Bench
    target: str
    key: Path

    def token(self, *claims: str) -> str:
        subject = f"--subject={secrets.token_hex(4)}"
        return self.bench.run("token", "--key", self.key, "--ttl=1d", subject, *claims).strip()

    def fill(self) -> None:
        admin = self.token("--role=admin")
        reach = ["--server", self.target, "--token", admin]
        script = self.key.parent.parent / "endless.lua"
        script.write_text(ENDLESS)
        self.bench.run("rules", "add", script, "--no-check", *reach)
        self.bench.load(self.target, token=admin, prefix="idle", to=1)
        self.bench.run("simulate", "relics", "--matches=2000", "--seed=bench", *reach)
        past = {"clients": 16, "matches": 20_000, "batch": 80, "to": 80}
        self.bench.load(self.target, token=admin, prefix="past", **past)
        self.bench.run("stats", "--game=relics", *reach)  # It waits for the summaries.

    def trouble(self, name: str, prefix: str) -> Figures:
        # Its client would be on another machine, so it takes only the time that is left over.
        os.nice(19)
        seconds = self.bench.seconds + 2 * HEAD_START_S
        if name == CONTROL:
            subprocess.run(
                ["timeout", str(seconds), "sh", "-c", "while :; do :; done"], check=False
            )
            return {"events": 0}
        claims, load = NEIGHBOURS[name]
        whose = {"prefix": prefix, "matches": MATCHES} if "work" in load else {}
        flags = {"token": self.token(*claims), "seconds": seconds, **whose, **load}
        return self.bench.load(self.target, **flags)

    def play(self, neighbour: str | None) -> Figures:
        prefix = f"live{next(self.bench.serial)}-"
        load = partial(
            self.bench.load,
            self.target,
            token=self.token("--role=backend"),
            prefix=prefix,
            clients=MATCHES // 4,
            matches=MATCHES,
        )
        load(to=1)
        with ThreadPoolExecutor(1) as pool:
            trouble = pool.submit(self.trouble, neighbour, prefix) if neighbour else None
            time.sleep(HEAD_START_S)
            try:
                span = {"from": 1, "to": 10_000}
                figures = load(seconds=self.bench.seconds, rate=MOVES_A_SECOND, **span)
            except subprocess.CalledProcessError:  # A move was refused, and it has said why.
                figures = {"p50_ms": float("inf"), "p99_ms": float("inf")}
            own = {"its_work": trouble.result()["events"]} if trouble else {}
        return {"p50_ms": figures["p50_ms"], "p99_ms": figures["p99_ms"], **own}


def neighbours(bench: Bench) -> Iterator[Result]:
    with tempfile.TemporaryDirectory(prefix="scoresheet-bench-") as name:
        key = Path(name) / "keys/bench.secret"
        key.parent.mkdir()
        key.write_text(secrets.token_hex(32))
        with servers.scoresheet(bench.program, f"--token-keys={key.parent}") as ours:
            scenario = Scenario(bench, ours.target, key)
            scenario.fill()
            # Huge batches go last, because they leave a large store.
            for neighbour in sorted([CONTROL, *NEIGHBOURS], key=lambda one: one == "huge batches"):
                figures = bench.alternate(
                    alone=partial(scenario.play, None), beside=partial(scenario.play, neighbour)
                )
                ratio = figures["beside"]["p99_ms"] / figures["alone"]["p99_ms"]
                goal = None if neighbour == CONTROL else 3
                yield Result(
                    f"a move's p99 beside {neighbour}, x alone", ratio, goal, True, figures
                )
