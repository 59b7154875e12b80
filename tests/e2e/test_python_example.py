"""examples/python, against the server and against the docs' test vectors."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from cli import Cli
from harness import PATIENCE_S, ROOT
from scoresheet import Client
from scoresheet.v1 import match_pb2

EXAMPLE = ROOT / "examples/python"
sys.path.append(str(EXAMPLE))

from dice import Stream, seed_of  # noqa: E402
from play import play, roll_again  # noqa: E402


@pytest.fixture
def plunder(server):
    Cli("--server", server.address)("rules", "add", ROOT / "examples/lua/plunder.lua")


def test_it_plays_a_match_and_agrees_with_the_server(server, plunder):
    stubs = Path(match_pb2.__file__).parents[2]
    output = subprocess.check_output(
        [sys.executable, "-B", EXAMPLE / "play.py", server.address, "m"],
        env={**os.environ, "PYTHONPATH": stubs, "no_grpc_proxy": "127.0.0.1"},
        text=True,
        timeout=PATIENCE_S,
    )
    [match] = Cli("--server", server.address).json("matches")
    assert match["finished"]
    assert re.search(r"^[1-9]\d* rolls checked, 0 wrong", output)
    assert f"{4 * (match['turns'] + 1)} view hashes checked, 0 wrong" in output


def test_another_seed_does_not_agree(server, plunder):
    with Client(server.address) as client:
        client.create("plunder", match="m", reveal=True, seed="test")
        play(client, "m")
        assert all(theirs == ours for theirs, ours in roll_again(client, "m", seed_of("test")))
        assert any(theirs != ours for theirs, ours in roll_again(client, "m", seed_of("other")))


def test_the_dice_give_the_documented_vectors():
    dice = Stream(seed_of("test"), "dice")
    assert [dice.between(1, 6) for _ in range(8)] == [5, 6, 4, 1, 2, 4, 2, 6]
    assert Stream(seed_of("test"), "deck").below(2147483649) == 842805460
