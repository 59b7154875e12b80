"""Whether reading a leaderboard takes longer as it grows."""

import http.client
import json
import random
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial

import servers
from works import Bench, Figures, Result

SIZES = {"small": 10_000, "large": 1_000_000}
SAY = """return {name = "say", seats = 1, init = function() return {} end,
  apply = function(state, seat, action, ctx) ctx.finish {scores = {action.say}} end}"""


def fill(bench: Bench, server: servers.Running, runs: int) -> float:
    """Uploads a run for each of so many players, and returns the runs a second."""
    script, file = server.folder / "say.lua", server.folder / "runs.jsonl"
    script.write_text(SAY)
    bench.run("rules", "add", script, "--no-check", "--server", server.target)
    bench.run("challenge", "create", "daily", "--game", "say", "--server", server.target)
    dice = random.Random(runs)
    with file.open("w") as lines:
        for player in range(runs):
            print(json.dumps({"game": "say", "players": [f"p{player}"]}), file=lines)
            print(json.dumps({"action": {"say": round(dice.gauss(5000, 1000))}}), file=lines)
    start = time.perf_counter()
    command = [str(bench.program), "import", str(file), "--challenge=daily", "--quiet"]
    subprocess.run([*command, "--server", server.target], check=True, stdout=subprocess.DEVNULL)
    rate = runs / (time.perf_counter() - start)
    bench.run("stats", "--game", "say", "--server", server.target)  # Lets the summaries catch up.
    return rate


def read(server: servers.Running, runs: int, seconds: float, around: bool) -> Figures:
    (address,) = re.findall(r"are at http://(\S+)/", (server.folder / "log").read_text())
    path = "/scoresheet.v1.ChallengeService/GetLeaderboard"
    times_ms: list[float] = []
    before_ms = server.processor_ms()
    deadline = time.monotonic() + seconds
    with closing(http.client.HTTPConnection(address)) as connection:
        while time.monotonic() < deadline:
            player = f"p{random.randrange(runs)}"
            request = json.dumps({"challenge": "daily", **({"around": player} if around else {})})
            start = time.perf_counter()
            connection.request("POST", path, request, {"Content-Type": "application/json"})
            text = connection.getresponse().read()
            times_ms.append((time.perf_counter() - start) * 1000)
            reply = json.loads(text)
            shown = [place["player"] for place in reply["places"]]
            if reply["players"] != runs or len(shown) != 10 or (around and player not in shown):
                raise RuntimeError(f"the board is wrong: {reply}")
    return {
        "median_ms": statistics.median(times_ms),
        "p99_ms": statistics.quantiles(times_ms, n=100)[-1],
        "server_ms_a_call": (server.processor_ms() - before_ms) / len(times_ms),
    }


def leaderboard(bench: Bench) -> Iterator[Result]:
    with ExitStack() as stack:
        boards = {
            name: stack.enter_context(servers.scoresheet(bench.program, http="127.0.0.1:0"))
            for name in SIZES
        }
        uploads = {name: fill(bench, boards[name], runs) for name, runs in SIZES.items()}
        for what, around in (("the top ten", False), ("a player's place", True)):
            reads = {
                name: partial(read, boards[name], runs, bench.seconds, around)
                for name, runs in SIZES.items()
            }
            figures = bench.alternate(**reads)
            for name, rate in uploads.items():
                figures[name]["uploads_per_second"] = rate
            ratio = figures["large"]["median_ms"] / figures["small"]["median_ms"]
            title = f"{what} of {SIZES['large']:,}, x of {SIZES['small']:,}"
            yield Result(title, ratio, 2, True, figures)
