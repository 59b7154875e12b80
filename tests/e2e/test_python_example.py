"""examples/python, against the server and against the docs' test vectors."""

import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from cli import Cli
from harness import PATIENCE_S, ROOT
from scoresheet.v1 import match_pb2

EXAMPLE = ROOT / "examples/python"
sys.path.append(str(EXAMPLE))

from dice import Stream, seed_of  # noqa: E402
from match_client import MatchClient  # noqa: E402
from play import play, roll_again  # noqa: E402
from view_hash import view_hash  # noqa: E402


@pytest.fixture
def plunder(server):
    Cli("--server", server.address)("rules", "add", ROOT / "examples/lua/plunder.lua")
    return match_pb2.MatchSpec(match="m", game="plunder", reveal=True)


def test_it_plays_a_match_and_agrees_with_the_server(server, plunder):
    stubs = Path(match_pb2.__file__).parents[2]
    output = subprocess.check_output(
        [sys.executable, "-B", EXAMPLE / "play.py", server.address, plunder.match],
        env={**os.environ, "PYTHONPATH": stubs, "no_grpc_proxy": "127.0.0.1"},
        text=True,
        timeout=PATIENCE_S,
    )
    [match] = Cli("--server", server.address).json("matches")
    assert match["finished"]
    assert re.search(r"^[1-9]\d* rolls checked, 0 wrong", output)
    assert f"{4 * (match['turns'] + 1)} view hashes checked, 0 wrong" in output


def test_another_seed_or_view_does_not_agree(server, plunder):
    plunder.seed = "test"
    match = MatchClient(server.channel, plunder)
    play(match)
    assert all(theirs == ours for theirs, ours in roll_again(match.events(), seed_of("test")))
    assert any(theirs != ours for theirs, ours in roll_again(match.events(), seed_of("other")))

    plunder.match = "planted"
    match = MatchClient(server.channel, plunder)
    match.report(1, 0, view_hash(json.loads(match.state(0).state.json)))
    assert [desync.seat for desync in match.find_desync().desyncs] == [1]


def test_it_waits_out_a_kill_and_resumes_its_numbers(server):
    spec = match_pb2.MatchSpec(match="m", game="chess")
    with server.connect() as channel:
        match = MatchClient(channel, spec)
        match.act(0, {"move": "e4"})
        server.kill()
        back = threading.Timer(0.1, server.start, [server.address])
        back.start()
        match.act(1, {"move": "e5"})
        back.join()
        assert MatchClient(channel, spec).act(0, {"move": "Nf3"}).events == 3


def test_the_dice_give_the_documented_vectors():
    dice = Stream(seed_of("test"), "dice")
    assert [dice.between(1, 6) for _ in range(8)] == [5, 6, 4, 1, 2, 4, 2, 6]
    assert Stream(seed_of("test"), "deck").below(2147483649) == 842805460


def test_the_hash_gives_the_documented_vectors():
    page = (ROOT / "docs/reference/reports.md").read_text()
    vectors = re.findall(r"^view +(.*)\ncanonical .*\nhash +(\w+)", page, re.MULTILINE)
    assert len(vectors) == 7
    for view, expected in vectors:
        assert view_hash(json.loads(view)) == expected
