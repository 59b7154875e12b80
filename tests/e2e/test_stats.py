"""`stats`, `facts` and `rebuild`, as a designer uses them."""

import json
import subprocess
import sys
import time

import pytest
from cli import DUEL, Cli
from client import refusal
from harness import PATIENCE_S, PROGRAM, ROOT

PRISM = ["--game", "relics", "--source", "safeguard_prism"]
END = {"sender": "REFEREE", "end": {"reason": "ABANDONED"}}


def duel(match, at=None, stacks=1, **header):
    """A finished match in which the Prism fires once, for 15% of 1,000 HP a stack."""
    setup = DUEL[0]["setup"] | {"relics": {"safeguard_prism": stacks}}
    end = END | ({"at": at} if at else {})
    return [DUEL[0] | {"match": match, "setup": setup} | header, *DUEL[1:], end]


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


def totals(cli, *options):
    return [line["total_value"] for line in cli.json("stats", *PRISM, "--merge", *options)]


def test_summaries_equal_a_recount_through_crashes_and_rebuilds():
    script = ROOT / "tools/bench/stats.py"
    options = ["--program", PROGRAM, "--matches", "800", "--untimed"]
    subprocess.run([sys.executable, "-B", script, *options], check=True, timeout=5 * PATIENCE_S)


def test_figures_are_kept_by_profile_stacks_day_origin_and_version(cli, tmp_path):
    patch = {"safeguard_prism": {"shield_percent": 20}}
    swapped = duel("swapped", "2026-03-03T00:00:00Z")
    swapped.insert(1, {"sender": "REFEREE", "propose": {"profile": {"crit_multiplier": 3}}})
    cli.store(
        duel("plain", "2026-03-01T23:59:59Z"),
        duel("patched", "2026-03-02T00:00:00Z", profile=patch, labels={"build": "7"}),
        duel("double", "2026-03-02T12:00:00Z", stacks=2),
        swapped,
        DUEL,  # It has not ended.
    )
    (tmp_path / "patch.json").write_text(json.dumps(patch))

    assert totals(cli) == totals(cli, "--origin", "imported", "--version", "1") == [800]
    assert totals(cli, "--origin", "live") == []
    assert totals(cli, "--by", "day") == [150, 500, 150]
    assert totals(cli, "--first-day", "2026-03-02", "--last-day", "2026-03-02") == [500]
    assert totals(cli, "--by", "stacks") == [500, 300]
    assert totals(cli, "--stacks", 2) == [300]
    assert totals(cli, "--profile", tmp_path / "patch.json") == [200]
    assert totals(cli, "--profile-id", "swapped") == [150]
    assert sorted(totals(cli, "--by", "profile,origin")) == [150, 200, 450]

    (labelled,) = cli.json("stats", *PRISM, "--label", "build=7")
    assert (labelled["total_value"], labelled["progress"]["scanned"]) == (200, True)


def test_upkeep_catches_up_with_nobody_waiting(cli):
    cli.store(duel("m"))
    deadline = time.monotonic() + PATIENCE_S
    while not (lines := cli.json("stats", *PRISM, "--no-wait")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert (lines[0]["triggers"], lines[0]["progress"]["caught_up"]) == (1, True)


def test_an_answer_says_whether_it_has_caught_up(cli, client):
    for count in range(1, 6):
        cli.store(duel(f"m{count}"))
        *_, answer = client.QueryStats(filter={"game": "relics"})
        assert answer.progress.caught_up == (sum(g.matches for g in answer.groups) == count)


def test_a_store_opened_directly_is_caught_up(tmp_path):
    cli = Cli("--data", tmp_path / "store")
    cli.store(duel("m"))
    assert [line["matches_held"] for line in cli.json("stats", *PRISM)] == [1]


def test_forks_stay_out_and_a_void_match_leaves_once(server, cli, client):
    cli.store(duel("kept"), duel("cheat", stacks=2), duel("early", stacks=3))

    def void(match, ticket):
        client.OpenDispute(match=match, ticket=ticket)
        verdict = {"finding": "FINDING_UPHELD", "void_match": True}
        client.ResolveDispute(match=match, ticket=ticket, verdict=verdict)

    void("early", "1")
    client.ForkMatch(match="kept", turn=5, fork="fork")
    client.append("fork", {"seat": 0, "number": 6, "end": {"reason": "END_REASON_RESIGNED"}})
    assert totals(cli) == [450]
    void("cheat", "2")
    void("cheat", "3")
    assert totals(cli) == totals(cli, "--by", "stacks") == [150]
    assert [fact["match"] for fact in cli.json("facts", "triggers", *PRISM)] == ["kept"]

    server.restart()
    cli = Cli("--server", server.address)
    assert cli.json("rebuild") == [{"matches": 1, "matches_unreadable": 0}]
    assert totals(cli) == [150]


@pytest.mark.parametrize("game", ["relics", "runes", "constructs"])
def test_every_figure_leads_to_as_many_facts(cli, client, game):
    cli("simulate", game, "--matches", 4 if game == "constructs" else 12)
    lines = cli.json("stats", "--game", game, "--wait")
    line = max(lines, key=lambda line: (line["triggers"] > 0, line["picked"]["sample"]))
    scope = {"source": line["source"]}

    def facts(figure, **fields):
        fields |= {"filter": {"game": game}, "scope": scope, "figure": f"FIGURE_{figure.upper()}"}
        pages = [client.ListFacts(**fields)]
        while pages[-1].next_cursor:  # A page ends early on a busy machine.
            pages.append(client.ListFacts(**fields, cursor=pages[-1].next_cursor))
        return [fact for page in pages for fact in page.facts]

    for figure in ["triggers", "matches_triggered", "matches_held", "matches"]:
        assert len(facts(figure)) == line[figure] > 0
    for figure in ["held", "picked", "passed", "started_with", "started_without"]:
        assert len(facts(figure)) == line[figure]["sample"]
        assert len(facts(figure, won=True)) == line[figure]["count"]
    for stage in line["stages"]:
        assert len(facts("passed", stage=stage["stage"])) == stage["passed"]["sample"]
    top = line["buckets"][-1]
    assert len(facts("triggers", min_value=top["min_value"])) == top["triggers"]

    effects = cli.json("effects", "--kind", "relic_effect", "--source", line["source"])
    assert [(f.match, f.turn, f.value) for f in facts("triggers")] == [
        (e["match"], e["turn"], e["value"]) for e in effects
    ]


def test_reported_effects_are_marked_and_a_long_list_of_facts_is_paged(cli):
    def action(turn):
        effects = [{"kind": "relic_effect", "source": "lamp", "value": turn}] * 100
        return {"action": {"effects": effects}}

    cli.store([{"game": "log-only", "match": "m"}, *map(action, range(1, 71)), END])
    (lamp,) = cli.json("stats", "--game", "log-only", "--wait")
    assert (lamp["triggers"], lamp["reported"]) == (7000, True)
    assert "as clients reported" in cli("stats", "--game", "log-only").stdout
    assert cli.json("summary", "m")[0]["reported"]
    facts = cli.json("facts", "triggers", "--game", "log-only", "--source", "lamp")
    assert [fact["turn"] for fact in facts] == sorted([*range(1, 71)] * 100)


def test_a_game_without_relics_shows_its_other_effects(cli):
    cli("rules", "add", ROOT / "examples/lua/nim.lua")
    cli("simulate", "nim", "--matches", 5)
    lines = cli.json("stats", "--game", "nim", "--wait")
    assert sum(line["triggers"] for line in lines) == len(cli.json("effects")) > 0


def test_a_bad_question_is_refused_with_its_cause(cli, client):
    for options, status, cause in [
        (["stats", "--game", "relicz"], 1, "relicz"),
        (["stats", *PRISM, "--by", "moon"], 2, "moon"),
        (["stats", *PRISM, "--first-day", "2026-02-30"], 1, "2026-02-30"),
        (["stats", *PRISM, "--profile-id", "abc"], 1, "16 hex digits"),
        (["stats", *PRISM, "--format", "csv", "--json"], 2, "excludes"),
        (["facts", "held", "--game", "relics"], 1, "source"),
        (["facts", "triggers", *PRISM, "--won"], 1, "counts no seats"),
    ]:
        assert cause in cli(*options, status=status).stderr
    refusal("INVALID_ARGUMENT", "INVALID_REQUEST", lambda: list(client.QueryStats()))
