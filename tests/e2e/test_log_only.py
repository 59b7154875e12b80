"""A game that keeps its rules to itself."""

import json
import re

import pytest
from cli import DUEL, Cli
from client import AUDITOR, act, refusal
from harness import ROOT
from test_evidence import export, verified


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


def test_the_pages_match_is_stored_verified_and_exported(cli, tmp_path):
    page = (ROOT / "docs/reference/games/log-only.md").read_text()
    (line,) = cli.json("import", "-", input=re.search(r"```jsonl\n(.*?)```", page, re.DOTALL)[1])
    assert (line["turns"], line["outcome"]["winners"]) == (2, [1])
    assert "only the record was checked" in cli("verify", "duel").stdout
    assert cli.json("verify", "duel")[-1]["log_only"] == 1
    assert "No desync: 2 reports" in cli("desync", "duel").stdout

    other = Cli("--data", tmp_path / "other")
    other("import", "-", input=cli("export", "duel").stdout)
    assert other.json("state", "duel") == cli.json("state", "duel")


def test_each_viewer_sees_only_the_data_and_effects_marked_for_it(cli, client):
    effects = [
        {"kind": "open", "visible_to": "all"},
        {"kind": "told", "visible_to": [2]},
        {"kind": "trap"},
    ]
    client.create("m", "log-only", seats=3, reveal=True)
    client.append(
        "m",
        act(0, 1, {"data": "public", "visible_to": "all", "effects": effects}),
        act(0, 2, {"data": "whisper", "visible_to": [1]}),
        act(0, 3, {"data": "private"}),
    )

    def words_seen(*viewer):
        text = "".join(
            cli(command, "m", "--json", *viewer).stdout for command in ["replay", "state"]
        )
        return set(re.findall(r"public|whisper|private|open\b|told|trap", text))

    everything = {"public", "whisper", "private", "open", "told", "trap"}
    assert words_seen() == everything
    assert words_seen("--seat", 0) == {"public", "whisper", "private", "open"}
    assert words_seen("--seat", 1) == {"public", "whisper", "open"}
    assert words_seen("--seat", 2) == {"public", "open", "told"}
    assert words_seen("--spectator") == {"public", "open"}

    end = {"number": 1, "seat": 1, "end": {"reason": "END_REASON_DECLARED", "winners": [1, 2]}}
    refusal("PERMISSION_DENIED", "NOT_ALLOWED", lambda: client.append("m", end))
    client.append("m", end | {"sender": "SENDER_REFEREE"})
    assert client.GetMatch(match="m").match.outcome.winners == [1, 2]
    assert words_seen("--spectator") == everything


def test_its_effects_are_marked_as_reported_and_no_others_are(cli):
    effect = {"kind": "relic_effect", "source": "lantern", "value": 3, "details": {"lit": True}}
    swap = {"sender": "REFEREE", "propose": {"profile": {"patch": 2}}}
    cli.store([{"game": "log-only", "match": "m"}, swap, {"action": {"effects": [effect]}}], DUEL)

    reported, swapped = cli.json("effects", "--match", "m")
    assert reported == reported | effect | {"reported": True}
    assert (swapped["kind"], swapped["reported"]) == ("swap_applied", False)
    assert {effect["reported"] for effect in cli.json("effects", "--match", "duel")} == {False}
    assert "reported: relic_effect lantern" in cli("effects", "--match", "m").stdout
    assert [r["name"] for r in cli.json("rules", "list") if r["log_only"]] == ["log-only"]


def test_a_long_match_is_read_from_its_snapshots(cli, client):
    client.create("m", "log-only", seats=2)
    client.append("m", *[act(turn % 2, turn // 2 + 1, {"data": turn}) for turn in range(300)])
    state = json.loads(client.GetState(match="m", turn=299, viewer=AUDITOR).state.json)
    assert state == {"actions_by_seat": [150, 149]}
    assert cli.json("verify", "m")[-1]["events"] == 300


def test_named_games_keep_their_figures_apart_and_last(server, cli):
    for name in ("embers", "tides"):
        assert cli.json("rules", "add", "--log-only", name)[0]["name"] == name
    assert "Nothing to do" in cli("rules", "add", "--log-only", "tides").stdout
    server.restart()
    cli = Cli("--server", server.address)
    assert [r["name"] for r in cli.json("rules", "list") if r["log_only"]] == [
        "embers",
        "log-only",
        "tides",
    ]
    for game, value in (("embers", 1.5), ("tides", 4)):
        effect = {"kind": "relic_effect", "source": "lantern", "value": value}
        end = {"end": {"reason": "DECLARED", "winners": [0]}}
        cli.store([{"game": game}, {"action": {"effects": [effect]}}, end])
    (lantern,) = (line for line in cli.json("stats", "--game", "embers") if "source" in line)
    assert (lantern["triggers"], lantern["total_value"]) == (1, 1.5)
    assert "no rules for bots" in cli("simulate", "embers", status=1).stderr


def test_the_pages_named_game_has_seats_text_fractions_and_places(cli, tmp_path):
    page = (ROOT / "docs/reference/games/log-only.md").read_text()
    text = re.findall(r"```jsonl\n(.*?)```", page, re.DOTALL)[1]
    cli("rules", "add", "--log-only", "embers")
    cli("import", "-", input=text)
    (effect,) = cli.json("replay", "race")[0]["effects"]
    assert (effect["seat"], effect["fractional_value"]) == (2, 1.5)
    assert effect["description"] == "reported: The lantern flares."
    verdict = verified(*export(cli, tmp_path, "race"))
    assert (verdict["game"], verdict["log_only"]) == ("embers", True)
    assert (verdict["outcome"]["winners"], verdict["outcome"]["ranks"]) == ([1], [2, 1, 3])

    released = text.replace("embers", "log-only").replace("race", "old")
    assert 'unknown field "seat"' in cli("import", "-", input=released, status=1).stderr


def test_a_log_only_game_cannot_take_the_place_of_rules(cli):
    cli("rules", "add", ROOT / "examples/lua/nim.lua", "--no-check")
    for name, why in (("chess", "built-in"), ("nim", "has rules"), ("My Game", "a-z")):
        assert why in cli("rules", "add", "--log-only", name, status=1).stderr


def test_rules_cannot_take_the_place_of_a_log_only_game(cli):
    cli("rules", "add", "--log-only", "nim")
    refused = cli("rules", "add", ROOT / "examples/lua/nim.lua", "--no-check", status=1)
    assert "is a log-only game" in refused.stderr
    assert [r["log_only"] for r in cli.json("rules", "list") if r["name"] == "nim"] == [True]


def test_bots_cannot_play_it(cli):
    assert "no rules for bots" in cli("simulate", "log-only", status=1).stderr
