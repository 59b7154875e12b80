"""boardgame.io games run unchanged, and agree with boardgame.io's own reducer."""

import json

import pytest
from cli import Cli, jsonl
from client import AUDITOR, act, refusal
from harness import ROOT
from npm import build, node_lines

GAMES = ROOT / "tests/e2e/data/boardgame_io"
NAMES = {"four": "fourinarow", "race": "race", "draft": "draft"}


@pytest.fixture
def add(server, tmp_path):
    def add_game(file, *options):
        build(GAMES / f"{file}.js", tmp_path / "rules.js", "--boardgame-io")
        cli = Cli("--server", server.address)
        (added,) = cli.json("rules", "add", tmp_path / "rules.js", *options)
        assert added["name"] == NAMES[file]
        return cli

    return add_game


def state(client, match, viewer=AUDITOR, **fields):
    return json.loads(client.GetState(match=match, viewer=viewer, **fields).state.json)


@pytest.mark.parametrize(("file", "seats"), [("four", 2), ("race", 4), ("draft", 3)])
def test_every_turn_agrees_with_its_own_reducer(add, client, tmp_path, file, seats):
    cli = add(file)
    cli("simulate", NAMES[file], "--matches=12", f"--seats={seats}")
    matches = []
    for line in map(json.loads, cli("export", "--all").stdout.splitlines()):
        if "game" in line:
            seed = state(client, line["match"], turn=0)["plugins"]["random"]["data"]["seed"]
            matches.append({"id": line["match"], "file": file, "seats": seats, "seed": seed})
        else:
            matches[-1].setdefault("events", []).append(line)
    assert len({match["seed"] for match in matches}) == 12

    expected = node_lines(GAMES / "reference.js", tmp_path, input=jsonl(matches))
    for match, turns in zip(matches, expected, strict=True):
        for turn, own in enumerate(turns):
            for viewer, wanted in (AUDITOR, own["state"]), ({"seat": 1}, own["view"]):
                found = state(client, match["id"], viewer, turn=turn)
                assert {"G": found["G"], "ctx": found["ctx"]} == wanted, (match["id"], turn)
                assert (match["seed"] in json.dumps(found)) == (viewer == AUDITOR)
        over = turns[-1]["state"]["ctx"]["gameover"]
        winners = over.get("winners", [over["winner"]] if "winner" in over else [])
        outcome = client.GetMatch(match=match["id"]).match.outcome
        assert list(outcome.winners) == [int(winner) for winner in winners]
        assert list(outcome.scores) == over.get("scores", [])
    cli("verify", "--all")


def test_a_player_may_do_only_what_the_game_allows(add, client):
    add("four", "--no-check")
    client.create("m", "fourinarow")
    for seat, action, message in [
        (1, {"move": "drop", "args": [0]}, "not your turn"),
        (0, {"move": "drop", "args": [9]}, "the move is invalid"),
        (0, {"move": "constructor"}, "not allowed now"),
        (0, {"move": "drop", "args": 0}, "args must be a list"),
        (0, {"event": "endGame", "args": [{"winner": "0"}]}, "do not let a player"),
        (0, {"event": "endTurn", "args": [{"next": "0"}]}, "do not let a player"),
        (0, {"event": "toString"}, "do not let a player"),
        (0, {}, "give a move or an event"),
    ]:
        event = act(seat, 1, action)
        refused = refusal(
            "FAILED_PRECONDITION", "ILLEGAL_EVENT", lambda e=event: client.append("m", e)
        )
        assert message in refused.message
    client.append("m", act(0, 1, {"move": "drop", "args": [2]}))
    assert "drop(2)" in str(client.events("m", viewer={"seat": 1}))


def test_a_pick_stays_hidden_from_those_still_picking(add, client):
    add("draft", "--no-check")
    client.create("m", "draft")
    card = state(client, "m", {"seat": 2})["G"]["players"]["2"]["hand"][0]
    client.append("m", act(2, 1, {"move": "pick", "args": [card]}))
    for viewer in {"seat": 0}, {"spectator": {}}:
        seen = str(client.events("m", viewer=viewer)) + json.dumps(state(client, "m", viewer))
        assert "pick" in seen
        assert card not in seen
    assert card in str(client.events("m", viewer={"seat": 2}))


def test_its_own_check_of_the_setup_holds(add):
    cli = add("race", "--no-check")
    (line,) = cli.store([{"game": "race", "setup": {"length": 2}}], status=1)
    assert "the track is too short" in json.dumps(line)


def test_build_finds_the_game_or_says_what_is_missing(tmp_path):
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    source, output = tmp_path / "game.js", tmp_path / "rules.js"
    game = '{ name: "named", moves: { pass() {} } }'
    for text, options, message in [
        (f"export default {game};", [], "add --boardgame-io"),
        (f"export const A = {game};", [], "add --boardgame-io"),
        ("export const rules = { init() {}, apply() {} };", [], "must `export default`"),
        ("export default { init() {}, apply() {} };", ["--boardgame-io"], "no boardgame.io game"),
        (f"export const A = {game}, B = {game};", ["--boardgame-io"], "exports A and B"),
    ]:
        source.write_text(text)
        assert message in build(source, output, *options, status=2).stderr
    assert not output.exists()

    source.write_text(f"export const SIZE = 3, Game = {game};")
    build(source, output, "--boardgame-io")
    (added,) = Cli("--data", tmp_path / "store").json("rules", "add", output, "--no-check")
    assert added["name"] == "named"
