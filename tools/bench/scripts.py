"""What rules cost in each language, and a whole move against boardgame.io's own server."""

import json
import socket
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import servers
from works import Bench, Figures, Result

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tools/bench/moves"
DECK = ROOT / "tools/bench/deck/deck.lua"


def languages(bench: Bench) -> Iterator[Result]:
    def fold(scripts: str) -> dict[str, Figures]:
        """Many short runs in a random order, since a shared core's speed drifts within seconds."""
        flags = [f"filter=FoldScript/{scripts}", "format=json", "enable_random_interleaving"]
        flags += ["min_time=0.03", f"repetitions={5 * bench.runs}"]
        command = [str(bench.programs / "bench"), *(f"--benchmark_{flag}" for flag in flags)]
        rates: dict[str, Figures] = {}
        for run in json.loads(subprocess.check_output(command))["benchmarks"]:
            if run.get("aggregate_name") == "median":
                _, language, step = run["run_name"].split("_")
                rates.setdefault(language, {})[step] = run["items_per_second"]
        return rates

    def cjson() -> Figures:
        command = ["lua5.4", str(DECK.with_name("round_trips.lua")), str(DECK)]
        return {"round_trips": float(subprocess.check_output(command))}

    nim = fold("nim_")
    for name, goal in ("javascript", 1 / 8), ("wasm", 2):
        ratio = nim[name]["replay"] / nim["lua"]["replay"]
        figures = {language: nim[language] for language in (name, "lua")}
        yield Result(f"nim in {name}, x Lua's rate", ratio, goal, figures=figures)

    deck = bench.alternate(lua=lambda: fold("deck_lua")["lua"], cjson=cjson) | fold(
        "deck_javascript"
    )
    cost = deck["cjson"]["round_trips"] / deck["lua"]["replay"]
    yield Result("replay of 10 KB in Lua, x a lua-cjson round trip", cost, 0.33, True, deck)


def moves(bench: Bench) -> Iterator[Result]:
    built = bench.programs.parent / "bench-moves"
    flags = ["--bundle", "--platform=node", "--external:boardgame.io", "--log-level=error"]
    package = bench.programs.parent / "tools/sdk/npm/dist"
    flags += ["--tsconfig-raw={}", f"--alias:scoresheet={package / 'client/index.js'}"]
    flags += [f"--outdir={built}", "--out-extension:.js=.cjs"]
    programs = [SOURCES / "server.ts", SOURCES / "players.ts"]
    subprocess.run([ROOT / "node_modules/.bin/esbuild", *programs, *flags], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"

    def play(game: str, server: servers.Running, url: str) -> Figures:
        before = server.processor_ms()
        command = ["node", str(built / "players.cjs"), game, url, str(bench.seconds)]
        count = int(subprocess.check_output(command).split()[-1])
        return {"server_ms_a_move": (server.processor_ms() - before) / count}

    with (
        servers.scoresheet(bench.program, http=address) as ours,
        servers.node(built / "server.cjs") as theirs,
    ):
        bundler = package / "bundler/main.js"
        for source, *options in ["rules.ts"], ["game.ts", "--boardgame-io"]:
            bundle = ours.folder / "rules.js"
            command = ["node", str(bundler), "build", str(SOURCES / source), "-o", str(bundle)]
            subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)
            bench.run("rules", "add", bundle, "--no-check", "--server", ours.target)
        rivals = {
            name: partial(play, name, ours, f"http://{address}") for name in ("own", "adapted")
        }
        rivals["boardgame.io"] = partial(play, "boardgame.io", theirs, theirs.target)
        rivals["boardgame.io"]()  # For its compiler to warm up.
        figures = bench.alternate(**rivals)
    for name, work in ("own", "a move in TypeScript"), ("adapted", "a move through the adapter"):
        pair = {who: figures[who] for who in (name, "boardgame.io")}
        cost, peer = (own["server_ms_a_move"] for own in pair.values())
        yield Result(f"{work}, x boardgame.io's server", cost / peer, 1, True, pair)
