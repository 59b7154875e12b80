"""`explain` and `diff`: a match in plain sentences."""

import pytest
from cli import DUEL, FOOLS_MATE, Cli, chess
from client import AUDITOR
from harness import ROOT
from pages import follow_page

STEP = {"action": {"step": {}}}


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


def words(done):
    return " ".join(done.stdout.split())


def test_a_turn_tells_who_acted_and_why_a_relic_did_not(cli):
    cli.store([{**DUEL[0], "players": ["ann"]}, *DUEL[1:]])
    text = words(cli("explain", "duel", "--turn", 3))
    assert "Turn 3 of 5 was sent by ann (seat 0)" in text
    assert "the match's starting profile: the defaults" in text
    assert "Safeguard Prism stays silent for ada: 750 of 1000 HP is not below 60%." in text

    (own_turn,) = cli.json("explain", "duel", "--turn", 2)
    assert own_turn["action"] == {"step": {"target": "ogre"}}
    (idle,) = own_turn["idle"]
    assert (idle["source"], idle["stacks"]) == ("safeguard_prism", 1)
    assert "below 60% of max HP" in idle["rule"]
    assert cli.json("explain", "duel", "--turn", 5)[0]["idle"] == []


def test_a_swap_counts_from_the_turn_after_the_one_that_applies_it(cli):
    swap = {"sender": "REFEREE", "propose": {"profile": {"crit_multiplier": 3}}}
    cli.store([*DUEL[:3], swap, *DUEL[3:]])
    (third,) = cli.json("explain", "duel", "--turn", 3)
    assert [event["description"] for event in third["before"]] == [
        "the referee sets a new profile (proposal 1)"
    ]
    assert (third["profile_changes"], third["effects"][-1]["kind"]) == ([], "swap_applied")
    text = words(cli("explain", "duel", "--turn", 4))
    assert "swapped in after turn 3, which changes these defaults: crit_multiplier: 2 -> 3" in text
    moments = [(m["turn"], m["kind"]) for m in cli.json("explain", "duel") if "kind" in m]
    assert moments == [(2, "KIND_SWAP"), (3, "KIND_SWAP")]


def test_the_outline_lists_deaths_the_ending_and_what_each_relic_did(cli):
    cli.store([*DUEL, *[STEP] * 6])
    death, ending, prism = cli.json("explain", "duel")
    assert (death["turn"], death["description"]) == (11, "ada falls to ogre.")
    assert (ending["turn"], ending["kind"]) == (11, "KIND_ENDING")
    assert (prism["gained_at_turn"], prism["turns"]) == (0, [5])
    excuses = {excuse["reason"]: excuse["times"] for excuse in prism["excuses"]}
    assert excuses == {"not_below_threshold": 1, "cooldown": 2, "killing_blow": 1}


def test_a_card_that_dealt_damage_is_not_said_to_have_done_nothing(cli):
    source = """return { name = "cards", seats = 2, init = function() return { n = 0 } end,
        legal_actions = function() return { { play = true } } end,
        apply = function(state, seat, action, ctx)
            state.n = state.n + 1
            if state.n == 1 then
                ctx.emit { kind = "gained", source = "cleave", visible_to = "all" }
                ctx.emit { kind = "gained", source = "ward", visible_to = "all" }
            else
                ctx.emit { kind = "damage", source = "cleave", target = "foe", value = 9 }
            end
            if state.n == 3 then ctx.finish { winners = { seat } } end
        end }"""
    cli("rules", "add", "-", input=source)
    cli.store([{"game": "cards", "match": "c"}, *[{"seat": 1, "action": {"play": True}}] * 2])
    text = words(cli("explain", "c"))
    assert "cleave, gained at turn 1, had 1 effect, first at turn 2." in text
    assert "ward, gained at turn 1, has no effect on record." in text
    assert "never acted" not in text
    hidden = "cleave, gained at turn 1, has no effect on record, as far as this viewer may see."
    assert hidden in words(cli("explain", "c", "--seat", 0))
    assert "ward of seat 1" in words(cli("explain", "c", "--turn", 2))


def test_a_clients_report_is_not_passed_off_as_what_rules_did(cli):
    blow = {"kind": "damage", "source": "cleave", "target": "foe", "value": 9}
    cli.store([{"game": "log-only", "match": "m"}, {"action": {"effects": [blow]}}])
    text = words(cli("explain", "m", "--turn", 1))
    assert "What the client reported, which no rule checked: 1." in text


def test_the_outline_shows_captures_and_a_resignation(cli):
    cli.store([*chess("m", ["e4", "d5", "exd5"]), {"seat": 1, "end": {"reason": "RESIGNED"}}])
    capture, ending = cli.json("explain", "m")
    assert (capture["turn"], capture["kind"]) == (3, "KIND_DEATH")
    assert ending["description"] == "seat 1 resigns"


@pytest.mark.parametrize("game", ["relics", "runes", "chess", "constructs", "plunder"])
def test_every_game_is_told_as_its_replay_shows_it_to_each_viewer(cli, client, game):
    cli("rules", "add", ROOT / "examples/lua/plunder.lua")
    match = cli.json("simulate", game, "--matches", 1, "--max-turns", 4)[0]["match"]

    def facts(effects):
        return [(e.kind, e.source, e.target, e.value, list(e.details)) for e in effects]

    for viewer in [AUDITOR, {"seat": 0}, {"spectator": {}}]:
        events = client.events(match, viewer=viewer)
        assert len(events) == 4
        for event in events:
            told = client.ExplainTurn(match=match, turn=event.turn, viewer=viewer)
            assert (told.event.action, told.event.description) == (event.action, event.description)
            assert facts(told.effects) == facts(event.effects)
            assert all(effect.description.endswith(".") for effect in told.effects)
    assert "Turn 0 is the start" in cli("explain", match, "--turn", 0).stdout


def test_a_diff_lists_the_fields_that_changed(cli):
    cli.store(DUEL)
    changes = {c["path"]: (c["before"], c["after"]) for c in cli.json("diff", "duel", "--to", 5)}
    assert changes["party[0].hp"] == (750, 500)
    assert changes["party[0].shield"] == (0, 150)
    assert "foes[0].hp" not in changes
    assert "foes[0].hp: 4800 -> 5000" in cli("diff", "duel", "--from", 5, "--to", 1).stdout
    assert "the same" in cli("diff", "duel", "--from", 2, "--to", 2).stdout


def test_a_diff_keeps_the_viewers_secrets(cli):
    cli.store(DUEL)
    arguments = ["diff", "duel", "--from", 0, "--to", 1]
    assert "battles_to_come" in cli(*arguments).stdout
    assert "battles_to_come" not in cli(*arguments, "--seat", 0).stdout


def test_a_turn_past_the_end_is_refused(cli):
    cli.store(chess("m", FOOLS_MATE))
    assert "no turn 5" in cli("explain", "m", "--turn", 5, status=1).stderr
    assert "no turn 9" in cli("diff", "m", "--to", 9, "--from", 0, status=1).stderr


def test_a_players_name_cannot_steer_the_terminal(cli):
    cli.store(chess("m", FOOLS_MATE, players=["\x1b[2J", "bo"]))
    assert "\x1b" not in cli("explain", "m", "--turn", 1).stdout + cli("explain", "m").stdout


def test_explain_prints_what_its_page_shows(tmp_path):
    follow_page("reference/explain.md", tmp_path)


def test_a_replay_marks_a_move_that_the_referee_made_for_a_seat(tmp_path):
    cli = Cli("--data", tmp_path / "data")
    opening, own, forced = chess("m", ["e4", "e5"], players=["ann", "bo"])
    cli.store([opening, own, forced | {"sender": "REFEREE"}])
    assert "1  ann: e4\n   2  the referee, for bo: e5\n" in cli("replay", "m", "--brief").stdout
