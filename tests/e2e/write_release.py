"""Writes the stores and the case files that every later build must open and verify.

    export PYTHONPATH=build/generated/python && tools/sdk/python/assemble.sh $PYTHONPATH
    /usr/bin/python3 -B tests/e2e/write_release.py tests/releases/VERSION

Run it once for each release that changes a format. What a release wrote is never written again.
"""

import gzip
import json
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from challenges import SAY, say
from cli import DUEL, FOOLS_MATE, Cli, chess
from client import Client
from databases import Postgres
from harness import PROGRAM, ROOT, Server

BUILT = PROGRAM.parents[1] / "examples"
# A live match whose timer is still set. A server fires it at once, so it has no fixed answers.
PENDING = "pending"


def add_scripts_and_a_challenge(cli):
    for script, game in ("nim.wasm", "nim"), ("plunder.js", "plunder"):
        cli("rules", "add", BUILT / script, "--no-check")
        cli("simulate", game, "--matches", 1, "--seed", script)
    aura = {"square": "c1", "aura": {"radius": 2, "affects": "ALLIES", "hp_bonus": 1}}
    cli.store(chess("aura", FOOLS_MATE, profile={"per_instance": [aura]}))

    cli("rules", "add", "-", input=SAY)
    cli("challenge", "create", "daily", "--game", "say", "--tries", 2)
    runs = [("ann", 7), ("bo", 9.5), ("ann", 3)]
    cli.store(*(say(score, challenge="daily", players=[name]) for name, score in runs))


def fill(cli):
    cli.store(chess("pruned", FOOLS_MATE, players=["ann", "bo"]))
    receipt = cli("receipt", "sign", "pruned").stdout
    time.sleep(1.1)
    cli("prune", "--older-than", "1s", "--yes")

    cli("rules", "add", ROOT / "examples/lua/nim.lua")
    for game in ["chess", "relics", "runes", "constructs", "nim"]:
        cli("simulate", game, "--matches", 1, "--seed", "release")
    stronger = {"per_type": [{"color": "BLACK", "piece": "KNIGHT", "hp_bonus": 2}]}
    swap = [{"seat": 1, "propose": {"profile": stronger}}, {"seat": 0, "approve": {}}]
    long_enough_for_a_snapshot = [{"seat": n % 2, "action": {"data": n}} for n in range(260)]
    cli.store(
        DUEL,
        [*chess("swapped", ["e4"]), *swap, {"seat": 1, "action": {"move": "e5"}}],
        [{"game": "log-only", "match": "logged", "seats": 2}, *long_enough_for_a_snapshot],
        chess("disputed", FOOLS_MATE, players=["ann", "erased"], labels={"round": "3"}),
    )
    add_scripts_and_a_challenge(cli)
    cli("fork", "disputed", "--turn", 2, "--id", "forked")
    cli("dispute", "open", "disputed", "T-1", "--turn", 4, "--note", "That was no mate")
    cli("dispute", "resolve", "disputed", "T-1", "--verdict", "upheld", "--void")
    cli("erase", "erased")
    cli("stats", "--game", "relics")
    cli("compact")
    return receipt


def answers(cli):
    """What the store must go on saying."""
    matches = [line for line in cli.json("matches") if line["match"] != PENDING]
    states = cli.json("state", *(line["match"] for line in matches))
    challenges = [line["challenge"] for line in cli.json("challenge", "list")]
    return {
        "matches": matches,
        "digests": {state["match"]: state["digest"] for state in states},
        "dispute": cli.json("dispute", "show", "disputed", "T-1"),
        "tombstone": cli.json("tombstone", "pruned"),
        "boards": {name: cli.json("leaderboard", name) for name in challenges},
    }


def impersonal(entry):
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return None if Path(entry.name).name.startswith(("LOG", "signing-key")) else entry


def write(folder):
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres:
        server = Server(Path(scratch))
        cli = Cli("--data", server.data)
        (folder / "pruned.receipt").write_text(fill(cli))
        (folder / "disputed.receipt").write_text(cli("receipt", "sign", "disputed").stdout)
        (folder / "public.pem").write_text(cli("key").stdout)
        (folder / "answers.json").write_text(json.dumps(answers(cli), indent=1) + "\n")
        cli("case", "export", "disputed", "-o", folder / "disputed.case")
        (script,) = cli.json("matches", "--game", "plunder")
        cli("case", "export", script["match"], "-o", folder / "javascript.case")
        with server:
            Client(server.channel).create(PENDING, "plunder")
            server.stop()
        with tarfile.open(folder / "store.tar.gz", "w:gz") as archive:
            archive.add(server.data, "store", filter=impersonal)

        url = postgres.new_database()
        cli("migrate", "--store", url)
        dump = subprocess.check_output(["pg_dump", "--no-owner", url])
        (folder / "postgres.sql.gz").write_bytes(gzip.compress(dump, mtime=0))


if __name__ == "__main__":
    write(Path(sys.argv[1]))
