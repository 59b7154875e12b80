"""A match's summary agrees with what happened to its state."""

import json
from collections import Counter
from itertools import pairwise

import pytest
from cli import DUEL, Cli


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


def played(cli, client, game, matches):
    """For each match of some bots: its fighters' totals, its sources', and all of its states."""
    for match in cli.json("simulate", game, "--matches", matches):
        (summary,) = cli.json("summary", match["match"])
        asks = [
            {"match": match["match"], "turn": turn, "form": "PAYLOAD_FORM_JSON"}
            for turn in range(match["turns"] + 1)
        ]
        states = [json.loads(client.GetState(**ask).state.json) for ask in asks]
        yield {row["name"]: row for row in summary["fighters"]}, summary["sources"], states


def changes(levels):
    """The net change by name, over the steps on both sides of which that name has a level."""
    net = Counter()
    for before, after in pairwise(levels):
        net.update({name: after[name] - before[name] for name in before.keys() & after.keys()})
    return {name: change for name, change in net.items() if change}


def net_life(fighters):
    net = {name: row["healed"] - row["taken"] for name, row in fighters.items()}
    return {name: change for name, change in net.items() if change}


def total(rows, column):
    return sum(row[column] for row in rows)


def test_relics_totals_agree_with_hit_points_and_shields(cli, client):
    for fighters, sources, states in played(cli, client, "relics", 4):
        lost = Counter()
        for before, after in pairwise(states):
            arrived = before["battle"] != after["battle"]  # Relics may hurt foes as they arrive.
            old = {f["id"]: int(f["hp"]) for f in before["party"] + before["foes"]}
            old |= {f["id"]: int(f["max_hp"]) for f in after["foes"] if arrived}
            lost.update(
                {f["id"]: old[f["id"]] - int(f["hp"]) for f in after["party"] + after["foes"]}
            )
        assert {name: row["taken"] for name, row in fighters.items() if row["taken"]} == +lost
        assert total(sources, "dealt") == lost.total()


def test_runes_totals_agree_with_lives(cli, client):
    runs = list(played(cli, client, "runes", 6))
    assert any(total(fighters.values(), "taken") for fighters, _, _ in runs)
    for fighters, _, states in runs:
        assert net_life(fighters) == changes({"seat 0": state["lives"]} for state in states)


def test_constructs_totals_agree_with_life_in_a_duel(cli, client):
    (match,) = cli.json("simulate", "constructs", "--matches", 1)
    fall = cli.json("effects", "--kind", "fall")[0]
    lines = cli("export", match["match"]).stdout.splitlines()
    header = json.loads(lines[0]) | {"match": "cut"}
    cli.store([header, *map(json.loads, lines[1 : fall["sequence"]])])

    teams = cli.json("state", "cut")[0]["state"]["teams"]
    wounds = {
        f"construct {c['number']}": c["life"] - c["max_life"]
        for team in teams
        for c in team["constructs"]
        if c["life"] < c["max_life"]
    }
    fighters = {row["name"]: row for row in cli.json("summary", "cut")[0]["fighters"]}
    assert net_life(fighters) == wounds != {}
    assert total(fighters.values(), "dealt") == total(fighters.values(), "taken")
    assert all(name.startswith("construct ") for name in fighters)


def test_the_prisms_shield_is_counted_as_absorbed(cli):
    cli.store([*DUEL, *DUEL[-2:]])
    (summary,) = cli.json("summary", "duel")
    ada, ogre = summary["fighters"]
    prism = summary["sources"][-1]
    (state,) = cli.json("state", "duel")
    assert (prism["name"], prism["triggers"], prism["total_value"]) == ("safeguard_prism", 1, 150)
    assert ada["absorbed"] == 150 - int(state["state"]["party"][0]["shield"]) > 0
    assert ada["taken"] == ogre["dealt"] == 1000 - int(state["state"]["party"][0]["hp"])
    assert ada["dealt"] == ogre["taken"] == 300


def test_only_an_auditor_gets_the_summary_of_an_open_match(cli):
    cli.store(DUEL)
    assert "only an auditor" in cli("summary", "duel", "--seat", 0, status=1).stderr
