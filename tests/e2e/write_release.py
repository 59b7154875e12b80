"""Writes the store and the case file that every later build must open and verify.

    /usr/bin/python3 -B tests/e2e/write_release.py tests/releases/0.1.0

Run it once for each release that changes a format. What a release wrote is never written again.
"""

import json
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from cli import DUEL, FOOLS_MATE, Cli, chess
from harness import ROOT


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
    cli("fork", "disputed", "--turn", 2, "--id", "forked")
    cli("dispute", "open", "disputed", "T-1", "--turn", 4, "--note", "That was no mate")
    cli("dispute", "resolve", "disputed", "T-1", "--verdict", "upheld", "--void")
    cli("erase", "erased")
    cli("stats", "--game", "relics")
    cli("compact")
    return receipt


def answers(cli):
    """What the store must go on saying."""
    matches = [line["match"] for line in cli.json("matches")]
    return {
        "matches": cli.json("matches"),
        "digests": {state["match"]: state["digest"] for state in cli.json("state", *matches)},
        "dispute": cli.json("dispute", "show", "disputed", "T-1"),
        "tombstone": cli.json("tombstone", "pruned"),
    }


def impersonal(entry):
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return None if Path(entry.name).name.startswith(("LOG", "signing-key")) else entry


def write(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch) / "store"
        cli = Cli("--data", store)
        (folder / "pruned.receipt").write_text(fill(cli))
        (folder / "disputed.receipt").write_text(cli("receipt", "sign", "disputed").stdout)
        (folder / "public.pem").write_text(cli("key").stdout)
        (folder / "answers.json").write_text(json.dumps(answers(cli), indent=1) + "\n")
        cli("case", "export", "disputed", "-o", folder / "disputed.case")
        with tarfile.open(folder / "store.tar.gz", "w:gz") as archive:
            archive.add(store, "store", filter=impersonal)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
