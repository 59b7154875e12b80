"""How late timers reach a follower, while every one of many open matches has a turn clock."""

import http.client
import json
import math
import random
import re
import struct
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime
from typing import Any

import servers
from works import Bench, Figures, Result

MATCHES = 100_000
PERIOD_MS = 60_000
CREATORS = 16
PATIENCE_S = 10  # A timer that is later than this counts as lost.

# Nobody moves, so each clock runs out once in every period, and keeps its phase however late it is.
CLOCK = """return {name = "clock", seats = 1, apply = function() end,
  init = function(setup, ctx)
    ctx.set_timer("turn", setup.first)
    return {due = setup.first, period = setup.period}
  end,
  on_timer = function(state, name, ctx)
    state.due = state.due + state.period
    ctx.set_timer("turn", math.max(state.due - ctx.now, 1))
  end}"""


def seconds(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def create(address: str, matches: range) -> dict[str, float]:
    """When each one's first timer is due."""
    phases = random.Random(matches.start)
    first_due = {}
    with closing(http.client.HTTPConnection(address)) as connection:
        for match in map(str, matches):
            first_ms = phases.randint(1, PERIOD_MS)
            setup = {"json": json.dumps({"first": first_ms, "period": PERIOD_MS})}
            request = json.dumps({"spec": {"match": match, "game": "clock", "setup": setup}})
            headers = {"Content-Type": "application/json"}
            connection.request("POST", "/scoresheet.v1.LogService/CreateMatch", request, headers)
            reply = json.load(connection.getresponse())
            if "match" not in reply:
                raise RuntimeError(f"match {match} was refused: {reply}")
            first_due[match] = seconds(reply["match"]["started_at"]) + first_ms / 1000
    return first_due


class Follower(threading.Thread):
    """Notes when each timer was logged, and when it came on the feed, until the server stops."""

    def __init__(self, address: str) -> None:
        super().__init__(daemon=True)
        self.address = address
        self.timers: dict[tuple[str, int], tuple[str, float]] = {}  # By match and turn.

    def pages(self) -> Iterator[dict[str, Any]]:
        request = json.dumps({"follow": True, "viewer": {"auditor": {}}}).encode()
        body = struct.pack(">BI", 0, len(request)) + request
        headers = {"Content-Type": "application/connect+json"}
        with closing(http.client.HTTPConnection(self.address)) as connection:
            connection.request("POST", "/scoresheet.v1.ReplayService/StreamFeed", body, headers)
            stream = connection.getresponse()
            while prefix := stream.read(5):
                yield json.loads(stream.read(struct.unpack(">BI", prefix)[1]))

    def run(self) -> None:
        with suppress(OSError, http.client.HTTPException):
            for page in self.pages():
                now = time.time()
                for item in page.get("items", []):
                    if event := item.get("event"):
                        self.timers[item["match"], event["turn"]] = (event["at"], now)


def lateness(follower: Follower, first_due: dict[str, float], start: float, end: float) -> Figures:
    """Of the timers that were due in that time."""
    period = PERIOD_MS / 1000
    logged, seen = [], []
    for match, first in first_due.items():
        for index in range(math.ceil((start - first) / period), math.ceil((end - first) / period)):
            at, arrival = follower.timers.get((match, index + 1), ("", math.inf))
            due = first + index * period
            logged.append(1000 * ((seconds(at) if at else math.inf) - due))
            seen.append(1000 * (arrival - due))
    logged.sort()
    seen.sort()
    return {
        "timers": len(seen),
        "lost": seen.count(math.inf),
        "stamped_p99_ms": logged[len(logged) * 99 // 100],
        "p50_ms": seen[len(seen) // 2],
        "p99_ms": seen[len(seen) * 99 // 100],
        "max_ms": seen[-1],
    }


def timers(bench: Bench) -> Iterator[Result]:
    with servers.scoresheet(bench.program, http="127.0.0.1:0") as ours:
        address = re.findall(r"are at http://([^/]+)", (ours.folder / "log").read_text())[0]
        script = ours.folder / "clock.lua"
        script.write_text(CLOCK)
        bench.run("rules", "add", script, "--no-check", "--server", ours.target)
        follower = Follower(address)
        follower.start()
        with ThreadPoolExecutor(CREATORS) as pool:
            shares = pool.map(
                lambda first: create(address, range(first, MATCHES, CREATORS)), range(CREATORS)
            )
            first_due = {match: due for share in shares for match, due in share.items()}
        start = time.time() + bench.seconds  # The follower may still be catching up.
        end = start + bench.runs * bench.seconds
        time.sleep(end + PATIENCE_S - time.time())
    figures = lateness(follower, first_due, start, end)
    p99_ms = math.inf if figures["lost"] else figures["p99_ms"]
    work = f"p99 of a timer's lateness, {MATCHES:,} matches, ms"
    yield Result(work, p99_ms, 250, True, {"scoresheet": figures})
