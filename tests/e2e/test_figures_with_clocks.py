"""Timers, leavers, places, undo and fractions in the figures."""

import csv
import io
import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from cli import Cli
from harness import ROOT

KILN = ["--game", "kiln"]
COAL = [*KILN, "--source", "coal"]
PLAYERS = ["ann", "bo", "cy", "di"]


@pytest.fixture
def cli(tmp_path):
    cli = Cli("--data", tmp_path / "store")
    cli("rules", "add", ROOT / "tests/support/kiln.lua", "--no-check")
    return cli


def act(seat=0, second=0, **action):
    return {"seat": seat, "action": action, "at": f"2024-03-01T10:00:{second:02}Z"}


def emit(*values, seat=0):
    return act(seat, emit=[{"value": value} for value in values])


def kiln(match, *events, ranks=(1, 2, 3, 4)):
    header = {"game": "kiln", "match": match, "players": PLAYERS[: len(ranks)]}
    return [header, *events, act(second=59, ranks=ranks)]


def gained(**effect):
    return {"kind": "gained", "details": {"stage": 0, "stacks": 1}} | effect


def totals_by_player(cli):
    lines = {player: cli.json("stats", *COAL, "--player", player) for player in PLAYERS}
    return {player: found[0]["total_value"] for player, found in lines.items() if found}


def table(cli, *command):
    return list(csv.DictReader(io.StringIO(cli(*command, "--format", "csv").stdout)))


def test_an_effect_belongs_to_the_seat_that_it_names(cli):
    effects = [{"value": 5, "seat": 2}, {"value": 7, "seat": 3, "details": {"seat": 0}}, {}]
    cli.store(kiln("m", act(1, emit=effects)))
    assert totals_by_player(cli) == {"bo": 1, "cy": 5, "di": 7}
    assert [row["seat"] for row in table(cli, "effects", *COAL)] == ["2", "3", ""]


def test_a_timers_effect_is_nobodys_unless_it_says(cli):
    effects = [gained(), {"value": 100}, {"value": 5, "seat": 2}]
    cli.store(kiln("m", act(1, timer="fuse", ms=1000, emit=effects)))
    (coal,) = cli.json("stats", *COAL)
    assert (coal["total_value"], coal["held"]["sample"]) == (105, 0)
    assert totals_by_player(cli) == {"cy": 5}


def test_a_timers_effect_is_the_only_seats(cli):
    cli.store(kiln("m", act(timer="fuse", ms=1000, emit=[gained()]), ranks=[1]))
    assert cli.json("stats", *COAL)[0]["held"]["count"] == 1


def test_a_leavers_turn_is_the_leavers(cli):
    cli.store(kiln("m", {"seat": 2, "end": {"reason": "RESIGNED"}, "at": act()["at"]}))
    counted = [cli.json("stats", *KILN, "--kind", "eliminated", "--player", p) for p in PLAYERS]
    assert [len(lines) for lines in counted] == [0, 0, 1, 0]


def test_only_first_places_win(cli):
    start = act(emit=[gained(seat=1), gained(seat=2)])
    places = {"a": [4, 1, 2, 3], "b": [1, 3, 1, 4], "c": [1, 2, 3, 4]}
    cli.store(*(kiln(match, start, ranks=ranks) for match, ranks in places.items()))
    (coal,) = cli.json("stats", *COAL)
    assert (coal["started_with"]["count"], coal["started_with"]["sample"]) == (2, 6)
    assert (coal["started_without"]["count"], coal["started_without"]["sample"]) == (2, 6)
    won = [(fact["match"], fact["seat"]) for fact in cli.json("facts", "seats", *KILN, "--won")]
    assert won == [("a", 1), ("b", 0), ("b", 2), ("c", 0)]


def test_a_match_in_which_nobody_acted_has_no_winner_in_the_figures(cli):
    leavers = [{"seat": seat, "end": {"reason": "RESIGNED"}} for seat in range(3)]
    cli.store([kiln("lobby")[0], *leavers], kiln("played", emit(1)))
    assert cli.json("state", "lobby")[0]["outcome"]["winners"] == [3]
    (coal,) = cli.json("stats", *COAL)
    assert (coal["matches"], coal["matches_unplayed"]) == (1, 1)
    assert [fact["match"] for fact in cli.json("facts", "matches", *KILN)] == ["played"]


def test_fractions_are_counted_and_shown(cli):
    cli.store(kiln("m", emit(*[0.1] * 10, 0.25, 1234.5, 2)))
    (coal,) = cli.json("stats", *COAL)
    assert (coal["total_value"], coal["p50"], coal["p90"]) == (1237.75, 0.1, 2)
    (row,) = table(cli, "stats", *COAL)
    assert (row["total_value"], row["p50"], row["p90"]) == ("1237.75", "0.1", "2")
    assert "1,237.75" in cli("stats", *COAL).stdout

    for command in (["effects"], ["facts", "triggers"]):
        assert sum(Decimal(row["value"]) for row in table(cli, *command, *COAL)) == 1237.75
        assert cli.json(*command, *COAL)[-2]["value"] == 1234.5
        assert "1234.5" in cli(*command, *COAL).stdout
    between = cli.json("facts", "triggers", *COAL, "--min-value", "0.2", "--max-value", "2")
    assert [fact["value"] for fact in between] == [0.25, 2]
    refused = cli("facts", "triggers", *COAL, "--min-value", "nan", status=2)
    assert '--min-value: expected a number, found "nan"' in refused.stderr


def test_fractional_details_are_damage_too(cli):
    hit = {"kind": "damage", "source": "ogre", "target": "ada", "value": 0.25}
    cli.store(kiln("m", act(emit=[hit, hit | {"details": {"hp_lost": 1.5, "absorbed": 0.125}}])))
    ada, ogre = cli.json("summary", "m")[0]["fighters"]
    assert (ada["taken"], ada["absorbed"], ogre["dealt"]) == (1.75, 0.125, 1.75)
    details = table(cli, "effects", "--kind", "damage")[1]["details"]
    assert json.loads(details) == {"hp_lost": 1.5, "absorbed": 0.125}


@pytest.mark.parametrize(
    ("undos", "standing"),
    [([1], [2]), ([1, 3], [1, 2]), ([1, 3, 4], [2]), ([1, 1, 3], [2]), ([2, 1], [])],
    ids=["undo", "redo", "undo of a redo", "one of two undos undone", "both"],
)
def test_a_retracted_turn_counts_in_no_figure_but_is_listed(cli, tmp_path, undos, standing):
    cli.store(kiln("m", emit(10), emit(20), *(act(undo=turn) for turn in undos), emit(0.5)))
    total = 10 * sum(standing) + 0.5
    assert cli.json("stats", *COAL)[0]["total_value"] == total
    assert totals_by_player(cli) == {"ann": total}
    assert cli.json("summary", "m")[0]["sources"][0]["total_value"] == total
    facts = cli.json("facts", "triggers", *COAL)
    assert [fact["turn"] for fact in facts] == [*standing, len(undos) + 3]

    (tmp_path / "patch.json").write_text('{"power":1.5}')
    preview = cli.json("preview", *COAL, "--profile", tmp_path / "patch.json", status=1)
    (shift,) = preview[-1]["sources"]
    assert (shift["before"]["total_value"], shift["after"]["total_value"]) == (total, 1.5 * total)

    assert [int(row["retracts"]) for row in table(cli, "effects")] == [0, 0, *undos, 0]


def test_a_pick_that_is_taken_back_was_passed(cli):
    offer, pick = ({"kind": kind, "details": {"stage": 1}} for kind in ("offered", "gained"))
    cli.store(kiln("m", act(emit=[offer]), act(emit=[pick]), act(undo=2)))
    (coal,) = cli.json("stats", *COAL)
    assert (coal["pick_rate"]["count"], coal["pick_rate"]["sample"]) == (0, 1)
    assert coal["matches_held"] == 0


def test_a_pruned_match_keeps_its_fractions_and_its_undo(cli):
    cli.store(kiln("m", emit(0.1, -0.7), emit(9), act(undo=2)))
    cli("prune", *KILN, "--before", datetime.now(UTC).isoformat(), "--yes")
    cli("rebuild")
    (coal,) = cli.json("stats", *COAL)
    assert (coal["matches_pruned"], coal["total_value"], coal["p99"]) == (1, -0.6, 0.1)
