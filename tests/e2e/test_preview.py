"""`preview` and `simulate --compare`: what a patch would do."""

import json
import math
from collections import Counter

import pytest
from cli import DUEL, FOOLS_MATE, Cli, chess, run
from harness import ROOT
from pages import follow_page

NIM = (ROOT / "examples/lua/nim.lua").read_text()
SHIELD_30 = {"safeguard_prism": {"shield_percent": 30}}
STEP = {"action": {"step": {}}}


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    cli = Cli("--data", tmp_path_factory.mktemp("simulated") / "store")
    cli("simulate", "relics", "--matches", 60, "--seed", "preview")
    return cli


def preview(cli, game, patch, *options, status=1):
    """The lines of the matches that differ, and the totals."""
    arguments = ["preview", "--game", game, "--profile", "-", *options]
    *lines, totals = cli.json(*arguments, input=json.dumps(patch), status=status)
    return lines, totals


def preview_rules(cli, source, *options, status=1):
    *lines, totals = cli.json("preview", "--rules", "-", *options, input=source, status=status)
    return lines, totals


def duel(match, steps, foe, relics=None, **header):
    setup = {
        "party": [{"id": "ada", "max_hp": 1000, "atk": 100}],
        "relics": relics or {"safeguard_prism": 1},
        "battles": [{"foes": [{"id": "ogre", **foe}]}],
    }
    return [{"game": "relics", "match": match, "setup": setup, **header}, DUEL[1], *[STEP] * steps]


def nim(match, pile, takes, **header):
    events = [{"seat": i % 2, "action": {"take": take}} for i, take in enumerate(takes)]
    return [{"game": "nim", "match": match, "setup": {"pile": pile}, **header}, *events]


@pytest.mark.parametrize("game", ["relics", "runes", "chess", "constructs"])
def test_the_unchanged_profile_finds_nothing(cli, game):
    cli("simulate", game, "--matches", 2, "--max-turns", 60)
    defaults = next(r for r in cli.json("rules", "list") if r["name"] == game)["default_profile"]
    lines, totals = preview(cli, game, defaults, status=0)
    assert (lines, totals["matches"], totals["diverged"], totals["sources"]) == ([], 2, 0, [])


def test_a_larger_prism_shield_diverges_exactly_where_the_prism_first_fired(simulated):
    first = {}
    for effect in simulated.json(
        "effects", "--kind", "relic_effect", "--source", "safeguard_prism"
    ):
        first.setdefault(effect["match"], effect["turn"])
    lines, totals = preview(simulated, "relics", SHIELD_30)
    assert 0 < len(first) < totals["matches"] == 60
    assert [(line["match"], line["turn"]) for line in lines] == list(first.items())

    verdicts = Counter(line["verdict"].removeprefix("PREVIEW_VERDICT_").lower() for line in lines)
    assert totals["diverged"] == len(first)
    assert {name: totals[name] for name in verdicts} == verdicts


def test_a_shield_that_is_gone_within_its_turn_still_counts(cli):
    # The ogre's blow fires the Prism, and the Pendant's answer to it ends the battle.
    relics = {"safeguard_prism": 1, "vengeful_pendant": 10}
    cli.store(duel("m", 2, {"max_hp": 150, "atk": 500}, relics))
    (line,), _ = preview(cli, "relics", SHIELD_30)
    assert line["turn"] == 3
    assert line["changes"] == [
        {"path": "@effects.safeguard_prism", "before": "150", "after": "300"}
    ]


def test_it_names_the_field_and_how_the_source_moves(cli):
    cli.store(DUEL)
    (line,), totals = preview(cli, "relics", SHIELD_30)
    assert (line["turn"], line["field"]) == (5, "party[0].shield")
    assert line["changes"] == [{"path": "party[0].shield", "before": "150", "after": "300"}]
    assert totals["first_fields"] == [{"field": "party[].shield", "matches": 1}]
    (prism,) = totals["sources"]
    assert (prism["source"], prism["kind"]) == ("safeguard_prism", "relic_effect")
    assert prism["before"] == {"triggers": 1, "total_value": 150, "matches_triggered": 1}
    assert prism["after"] == {"triggers": 1, "total_value": 300, "matches_triggered": 1}


def test_an_outcome_is_never_guessed(cli):
    # Four blows of 250 kill ada, but for the shield. She needs five of her own to win.
    ogre = {"max_hp": 500, "atk": 250}
    no_prism = {"safeguard_prism": {"threshold_percent": 0}}
    cli.store(duel("saved", 9, ogre), duel("fell", 8, ogre, profile=no_prism))

    (saved,), totals = preview(cli, "relics", no_prism)
    assert (saved["verdict"], saved["last_turn"]) == ("PREVIEW_VERDICT_OUTCOME_CHANGED", 9)
    assert (saved["outcome"]["winners"], saved["patched_outcome"]["winners"]) == ([0], [])
    assert totals["outcome_changed"] == 1

    (fell,), totals = preview(cli, "relics", {"safeguard_prism": {"threshold_percent": 60}})
    assert (fell["match"], fell["verdict"]) == ("fell", "PREVIEW_VERDICT_LOG_ENDED")
    assert "patched_outcome" not in fell
    assert (totals["outcome_changed"], totals["log_ended"]) == (0, 1)


def test_an_action_that_becomes_illegal_is_counted_apart(cli):
    cli("rules", "add", "-", input=NIM)
    cli.store(nim("small", 4, [2, 2]), nim("large", 4, [1, 3]))
    (line,), totals = preview(cli, "nim", {"max_take": 2})
    assert (line["match"], line["turn"]) == ("large", 2)
    assert line["reason"] == "you must take from 1 to 2"
    assert (totals["matches"], totals["illegal"], totals["outcome_changed"]) == (2, 1, 0)


def test_the_patch_lies_over_a_swapped_profile_and_keeps_the_rest_of_it(cli):
    swapped = {"safeguard_prism": {"shield_percent": 20, "mitigation_percent": 50}}
    cli.store([*DUEL[:2], {"sender": "REFEREE", "propose": {"profile": swapped}}, *DUEL[2:]])
    (line,), _ = preview(cli, "relics", SHIELD_30)
    assert line["changes"] == [{"path": "party[0].shield", "before": "200", "after": "300"}]
    preview(cli, "relics", {"safeguard_prism": {"shield_percent": 20}}, status=0)


def test_it_chooses_matches_as_stats_does(cli):
    def ended(match, day, **header):
        ending = {"end": {"reason": "RESIGNED"}, "at": f"{day}T10:00:00Z"}
        return [{**DUEL[0], "match": match, **header}, *DUEL[1:], ending]

    other = {"crit_multiplier": 3}
    cli.store(ended("a", "2026-03-01", labels={"x": "y"}), ended("b", "2026-03-02", profile=other))

    def chosen(*options):
        return [line["match"] for line in preview(cli, "relics", SHIELD_30, *options)[0]]

    assert chosen() == ["a", "b"]
    assert chosen("--label", "x=y") == chosen("--last-day", "2026-03-01") == ["a"]
    groups = cli.json("stats", "--game", "relics", "--by", "profile", "--wait")
    ids = {line["profile_id"] for line in groups if "source" in line}
    assert sorted(chosen("--profile-id", id_) for id_ in ids) == [["a"], ["b"]]


def test_a_fork_does_not_count_its_parents_turns_again(cli):
    cli.store(DUEL)
    cli("fork", "duel", "--id", "again")
    for options, chosen in [([], "duel"), (["--origin", "forked"], "again")]:
        assert [line["match"] for line in preview(cli, "relics", SHIELD_30, *options)[0]] == [
            chosen
        ]


def test_a_field_that_only_shows_the_profile_is_no_divergence(cli):
    cli.store(chess("quiet", FOOLS_MATE), chess("capture", ["e4", "d5", "exd5"]))
    tough = {"per_type": [{"color": "BLACK", "piece": "PAWN", "hp_bonus": 1}]}
    (line,), _ = preview(cli, "chess", tough)
    assert (line["match"], line["turn"], line["field"]) == ("capture", 3, "fen")


def test_another_script_is_compared_by_state_and_is_not_stored(cli, client):
    cli("rules", "add", "-", input=NIM)
    cli.store(nim("m", 4, [1, 3]), nim("own", 4, [1, 3], profile={"max_take": 5}))
    before = cli.json("rules", "list"), list(client.StreamFeed())

    assert preview_rules(cli, NIM + "-- a remark\n", status=0)[1]["matches"] == 2
    lines, totals = preview_rules(cli, NIM.replace("winners = { seat }", "winners = { 1 - seat }"))
    assert [(line["turn"], line["field"]) for line in lines] == [(2, "@outcome")] * 2
    assert totals["outcome_changed"] == 2
    # A new default reaches the match that had no number of its own.
    (line,), _ = preview_rules(cli, NIM.replace("max_take = 3", "max_take = 2"))
    assert line["match"] == "m"
    assert (cli.json("rules", "list"), list(client.StreamFeed())) == before


def test_a_field_can_be_ignored(cli):
    cli("rules", "add", "-", input=NIM)
    cli.store(nim("m", 4, [1, 3]))
    mirror = NIM.replace("to_move = 0 }", "to_move = 0, limits = { ctx.profile.max_take } }")
    (line,), _ = preview_rules(cli, mirror)
    assert (line["turn"], line["field"]) == (0, "limits")
    preview_rules(cli, mirror, "--ignore", "limits", status=0)
    preview_rules(cli, mirror, "--ignore", "limit")


def test_a_stored_version_can_be_previewed(cli):
    cli("rules", "add", "-", input=NIM)
    cli.store(nim("m", 4, [1, 3]))
    (new,) = cli.json("rules", "add", "-", input=NIM.replace("max_take = 3", "max_take = 2"))
    totals = cli.json("preview", "--match", "m", "--rules-version", new["version"], status=1)[-1]
    assert totals["illegal"] == 1


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        (["--game", "relics", "--profile"], '{"prism": 1}', "prism"),
        (["--game", "relics", "--profile"], '{"crit_multiplier": -4}', "outside the range"),
        (["--game", "relics", "--profile"], "{", "profile"),
        (["--game", "relics", "--rules"], NIM, "it is the game"),
        (["--game", "rilics", "--profile"], "{}", "rilics"),
        (["--rules"], "return {", "line 1"),
        (["--game", "log-only", "--profile"], "{}", "no rules here"),
        (["--game", "relics", "--first-day", "May", "--profile"], "{}", "expected a day"),
        (["--game", "chess", "--profile"], "{}", "Nothing was compared"),
    ],
)
def test_a_preview_that_cannot_be_made_does_not_pass(simulated, arguments, text, cause):
    assert cause in simulated("preview", *arguments, "-", input=text, status=1).stderr


def compare(*arguments, patch, **options):
    return run("simulate", *arguments, "--compare", "-", input=json.dumps(patch), **options)


def test_a_trial_counts_what_two_plain_simulations_of_the_same_seeds_give(cli):
    play = ["relics", "--matches", 40, "--seed", "trial"]
    patch = {"safeguard_prism": {"shield_percent": 100}, "threadbare_cloak": {"shield_percent": 60}}
    line = json.loads(compare(*play, "--json", *cli.where, patch=patch).stdout)
    assert cli.json("matches") == []

    def wins(profile):
        lines = cli.json("simulate", *play, "--profile", "-", input=json.dumps(profile))
        return [bool(line["outcome"]["winners"]) for line in lines]

    pairs = Counter(zip(wins({}), wins(patch), strict=True))
    gained, lost = pairs[False, True], pairs[True, False]
    assert gained > 0
    assert (line["only_with"], line["only_without"]) == (gained, lost)
    assert line["wins_with"] == gained + pairs[True, True]
    assert line["difference"] == pytest.approx((gained - lost) / 40)

    # Wald's interval on the table with a half added to each cell.
    up, down = (gained + 0.5) / 42, (lost + 0.5) / 42
    reach = 1.959964 * math.sqrt((up + down - (up - down) ** 2) / 42)
    assert (line["low"], line["high"]) == pytest.approx((up - down - reach, up - down + reach))


def test_bots_play_a_lua_game_from_its_legal_actions(cli, tmp_path):
    cli("rules", "add", "-", input=NIM)
    (tmp_path / "setup.json").write_text('{"pile": 4}')
    play = ["nim", "--matches", 30, "--setup", tmp_path / "setup.json", "--json", *cli.where]
    first, second = map(json.loads, compare(*play, patch={"max_take": 1}).stdout.splitlines())
    assert (first["wins_with"], second["wins_with"]) == (0, 30)  # Four stones, one at a time.
    assert first["high"] < 0 < second["low"]

    (tmp_path / "misere.lua").write_text(NIM.replace("{ seat }, detail", "{ 1 - seat }, detail"))
    output = run("simulate", *play, "--compare", tmp_path / "misere.lua").stdout
    first, second = map(json.loads, output.splitlines())
    assert first["wins_with"] == second["wins_without"] == first["only_with"] > 0


def test_a_match_that_does_not_end_is_no_loss(cli, tmp_path):
    cli("rules", "add", "-", input=NIM)
    (tmp_path / "setup.json").write_text('{"pile": 4}')
    play = ["nim", "--matches", 30, "--setup", tmp_path / "setup.json", "--max-turns", 2]
    play += cli.where
    first, second = map(json.loads, compare(*play, "--json", patch={}).stdout.splitlines())
    assert 0 < first["left_out"] == first["open_with"] == 30 - first["matches"]
    assert second["wins_with"] == second["matches"]  # Whatever ends at turn 2, seat 1 wins.
    assert "--max-turns" in compare(*play, patch={"max_take": 1}, status=1).stderr


def test_a_trial_in_which_nobody_can_play_says_why(cli):
    cli("rules", "add", "-", input=NIM.replace("function nim.legal_actions", "local function _"))
    assert "legal_actions" in compare("nim", *cli.where, patch={}, status=1).stderr


def test_the_balance_question_prints_what_its_page_shows(tmp_path):
    follow_page("guides/balance.md", tmp_path)
