"""Secrets stay in unless somebody asks for them by name."""

import json
import time
from functools import partial

import pytest
from cli import Cli, chess, run
from client import AUDITOR, METHODS, act, first_answer, move, payload, refusal, resign
from harness import ROOT
from tokens import KeyedServer, bearing

LABELS = {"event": "Club night", "seat0.ip": "192.0.2.7"}


@pytest.fixture
def keyed(tmp_path):
    with KeyedServer(tmp_path) as server:
        yield server


def add_script(client, name):
    client.AddRuleset(source=(ROOT / f"examples/lua/{name}.lua").read_bytes())


def test_resigning_does_not_show_a_seed_that_another_match_shares(keyed):
    backend, quitter = keyed.as_("backend"), keyed.as_("player")
    for match in ("m", "rival"):
        backend.create(match, "runes", seed="daily")
    quitter.append("m", act(0, 1, {"reveal": {"row": 0, "col": 0}}))
    in_play = quitter.GetState(match="m", turn=1).state
    quitter.append("m", resign(0, 2))
    header = quitter.GetMatch(match="m").match
    assert (header.finished, header.revealed, header.raw_seed) == (True, False, b"")
    assert quitter.GetState(match="m", turn=1).state == in_play
    assert backend.GetState(match="m", turn=1, viewer=AUDITOR).state != in_play
    assert not keyed.as_("analyst").GetMatch(match="m").match.raw_seed
    backend.append("rival", resign(0, 1))
    assert keyed.as_("analyst").GetMatch(match="m").match.raw_seed


def figures(client, **narrowed):
    """How many matches of runes `stats` counts and calls open, and how many `facts` lists."""
    chosen = {"game": "runes", **narrowed}
    *_, stats = client.QueryStats(filter=chosen, wait=True)
    facts = client.ListFacts(filter=chosen, figure="FIGURE_MATCHES").facts
    return sum(group.matches for group in stats.groups), stats.matches_open, len(facts)


def play_daily(backend, *matches):
    for match in matches:
        backend.create(match, "runes", seed="daily")
        backend.append(match, act(0, 1, {"reveal": {"row": 0, "col": 0}}))


def test_figures_wait_for_every_match_that_shares_a_seed(keyed):
    admin, analyst = keyed.as_("admin"), keyed.as_("analyst")
    play_daily(admin, "a", "b", "c")
    for ended in ("c", "a"):
        admin.append(ended, resign(0, 2))
        assert figures(analyst) == figures(analyst, since={"seconds": 1}) == (0, 3, 0)
    list(admin.Rebuild())
    assert figures(analyst) == (0, 3, 0)
    admin.append("b", resign(0, 2))
    assert figures(analyst) == figures(analyst, since={"seconds": 1}) == (3, 0, 3)

    play_daily(admin, "late")
    assert figures(analyst) == (3, 1, 0)
    assert not analyst.GetMatch(match="a").match.raw_seed


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_prune_neither_shows_nor_loses_the_figures_of_a_seed_in_play(client, rebuilt):
    play_daily(client, "pruned", "rival")
    client.append("pruned", resign(0, 2))
    *_, last = client.Prune(before={"seconds": int(time.time()) + 2})
    assert last.pruned == 1
    if rebuilt:
        list(client.Rebuild())
    assert figures(client) == (0, 2, 0)
    client.append("rival", resign(0, 2))
    assert figures(client) == (2, 0, 1)


def test_a_match_that_ended_keeps_the_hands_of_its_live_fork(keyed):
    admin = keyed.as_("admin")
    add_script(admin, "plunder")
    admin.create("m", "plunder")
    in_play = keyed.as_("player").GetState(match="m").state
    admin.EndMatch(match="m", end={"reason": "END_REASON_TIMEOUT"})
    admin.ForkMatch(match="m", fork="again")
    assert keyed.as_("player").GetState(match="m").state == in_play


def test_a_spectator_does_not_come_upon_the_fork_of_an_open_match(keyed):
    backend, fan = keyed.as_("backend"), keyed.as_("spectator")
    backend.create("m", "runes")
    backend.ForkMatch(match="m", fork="trial")
    backend.append("trial", act(0, 1, {"reveal": {"row": 0, "col": 0}}))
    assert [match.match for match in fan.ListMatches().matches] == ["m"]
    assert [item.match for page in fan.StreamFeed() for item in page.items] == ["m"]
    refusal("PERMISSION_DENIED", "NOT_ALLOWED", lambda: fan.GetState(match="trial"))
    assert keyed.as_("spectator", match="trial").GetState(match="trial").turn == 1


def test_reveal_is_part_of_what_a_retry_must_repeat_and_a_fork_inherits(client):
    client.create("m", reveal=True, labels=LABELS, public_labels=["event", "absent"])
    for spec in ({"public_labels": ["event"]}, {"reveal": True}):
        refusal(
            "ALREADY_EXISTS",
            "MATCH_CONFLICT",
            lambda s=spec: client.create("m", labels=LABELS, **s),
        )
    fork = client.ForkMatch(match="m").match
    assert (fork.reveal, fork.public_labels, fork.labels) == (
        True,
        ["event"],
        {"event": "Club night"},
    )
    assert client.GetMatch(match=fork.match).match.labels == LABELS


def test_a_case_file_holds_only_public_labels_unless_told(tmp_path):
    cli = Cli("--data", tmp_path / "data")
    ending = {"seat": 0, "end": {"reason": "RESIGNED"}}
    cli.store([*chess("m", [], labels=LABELS, public_labels=["event"]), ending])
    (tmp_path / "key").write_text(cli("key").stdout)
    for options, labels in (([], {"event": "Club night"}), (["--all-labels"], LABELS)):
        text = cli("case", "export", "m", *options).stdout
        assert ("seat0.ip" in text) == ("seat0.ip" in labels)
        verdict = run("case", "verify", "-", "--key", tmp_path / "key", "--json", input=text)
        assert json.loads(verdict.stdout)["labels"] == labels


def test_a_filter_cannot_probe_a_private_label(tmp_path):
    with KeyedServer(tmp_path, "--analyst-label", "class") as server:
        labels = LABELS | {"class": "knight"}
        server.as_("backend").create("m", labels=labels, public_labels=["event"])

        def found(role, name):
            return len(
                server.as_(role).ListMatches(filter={"labels": {name: labels[name]}}).matches
            )

        assert [found("spectator", name) for name in labels] == [1, 0, 0]
        assert [found("analyst", name) for name in labels] == [1, 0, 1]

        # Nor do the cursors tell a right guess from a wrong one.
        server.as_("backend").create("n", labels=labels)
        right, wrong = (
            server.as_("analyst").ListMatches(filter={"labels": {"seat0.ip": guess}}, page_size=1)
            for guess in (labels["seat0.ip"], "another")
        )
        assert right == wrong


def test_a_spectators_token_must_say_what_it_watches(keyed):
    for claims in ({}, {"match_id": "m"}):
        nothing = keyed.as_("spectator", games=None, **claims)
        assert "`games`" in refusal("UNAUTHENTICATED", "BAD_TOKEN", nothing.ListMatches).message
    sign = ["token", "--key", keyed.secret_file, "--role", "spectator"]
    assert "`games`" in run(*sign, status=2).stderr

    for match, game in (("m", "chess"), ("run", "runes")):
        keyed.as_("backend").create(match, game)
    fan = bearing(keyed.channel, run(*sign, "--game", "chess").stdout.strip())
    assert fan.GetCaller().games == ["chess"]
    assert [match.match for match in fan.ListMatches().matches] == ["m"]
    assert [item.match for page in fan.StreamFeed() for item in page.items] == ["m"]
    assert fan.GetState(match="m").match == "m"
    refusal("PERMISSION_DENIED", "NOT_ALLOWED", lambda: fan.GetState(match="run"))
    everything = bearing(keyed.channel, run(*sign, "--game", "*").stdout.strip())
    assert len(everything.ListMatches().matches) == 2


def reads_of_one_match(match):
    """Each method that takes a viewer and can name one match."""
    for name, method in METHODS.items():
        fields = method.input_type.fields_by_name
        if "viewer" not in fields or name == "ForkMatch":  # Its reply is a spectator's.
            continue
        if "match" in fields:
            yield name, {"match": match}
        elif name.endswith("Effects"):
            yield name, {"filter": {"match": match}}


@pytest.mark.parametrize("game", ["runes", "constructs", "log-only", "plunder"])
def test_a_read_of_an_open_match_with_secrets_must_name_its_viewer(client, game):
    add_script(client, "plunder")
    client.create("m", game)

    reads = dict(reads_of_one_match("m"))
    assert len(reads) == 14
    for name, request in reads.items():
        call = partial(first_answer, client, name, request)
        said = refusal("INVALID_ARGUMENT", "INVALID_REQUEST", call).message
        assert all(viewer in said for viewer in ("seat", "spectator", "auditor")), name
    assert client.GetState(match="m", viewer=AUDITOR).digest
    client.EndMatch(match="m", end={"reason": "END_REASON_ABANDONED"})
    assert client.GetState(match="m").digest


SEALED_BID = b"""
return {
  name = "auction",
  seats = 1,
  public_setup = true,
  init = function() return {} end,
  apply = function() end,
  view = function(state) return state end,
  view_action = function(action) return not action.bid and action or nil end,
}
"""


def test_a_secret_long_past_still_needs_a_viewer(client):
    client.AddRuleset(source=SEALED_BID)
    client.create("m", "auction")
    client.append("m", act(0, 1, {"bid": 7}), *(act(0, n, {"wait": 1}) for n in range(2, 20)))
    refusal("INVALID_ARGUMENT", "INVALID_REQUEST", lambda: client.ListEvents(match="m"))


def test_rules_that_hide_nothing_need_no_viewer_but_keep_their_seed(client):
    add_script(client, "nim")
    client.create("nim", "nim")
    tougher = {"color": "WHITE", "piece": "PAWN", "hp_bonus": 1}
    client.create("chess", profile=payload({"per_type": [tougher]}))
    client.append("chess", move(0, 1, "e4"))
    first = client.GetState(match="nim", legal_actions=True).legal_actions[0]
    client.append("nim", act(first.seat, 1, json.loads(first.action.json)))
    for match in ("nim", "chess"):
        assert client.events(match)[0].digest
        assert not client.GetMatch(match=match).match.raw_seed
        assert client.GetMatch(match=match, viewer=AUDITOR).match.raw_seed
    assert not any(match.raw_seed for match in client.ListMatches().matches)
    assert not any(item.created.raw_seed for page in client.StreamFeed() for item in page.items)


def test_the_command_line_names_the_auditor_itself(server, client):
    client.create("m", "runes")
    cli = Cli("--server", server.address)
    for command in (
        ["state"],
        ["replay"],
        ["explain"],
        ["summary"],
        ["export"],
        ["effects", "--match"],
    ):
        cli(*command, "m")
    assert cli.json("matches")[0]["raw_seed"]
    assert "only revealed matches" in cli("effects", "--spectator").stderr
