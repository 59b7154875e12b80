"""Forks: playable copies that keep their parents' secrets."""

import hashlib

import pytest
from cli import DUEL, FOOLS_MATE, Cli, chess
from client import act, move, payload, refusal, resign

SPECTATOR = {"spectator": {}}
COUNTER = b"""
return {
  name = "counter",
  init = function() return { n = 0 } end,
  apply = function(state, seat, action, ctx) state.n = state.n + ctx.random("die", 6) end,
}
"""


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


def test_a_fork_copies_its_prefix_and_plays_on_by_itself(cli, client):
    cli.store(chess("m", FOOLS_MATE, players=["ann", "bo"], labels={"round": "3"}))
    (line,) = cli.json("fork", "m", "--turn", 2, "--id", "f")
    assert line["parent"] == {"match": "m", "turn": 2, "open_ancestors": []}
    assert client.events("f") == client.events("m")[:2]

    assert list(client.GetState(match="f").next_numbers) == [2, 2]
    client.append("f", move(0, 2, "e4"))
    (fork,) = cli.json("matches", "--origin", "forked", "--player", "ann")
    assert (fork["match"], fork["turns"], fork["labels"]) == ("f", 3, {"round": "3"})
    assert client.GetMatch(match="m").match.turns == 4
    assert cli.json("verify", "--all")[-1]["passed"]


def test_a_fork_rolls_its_parents_dice(cli, client):
    client.AddRuleset(source=COUNTER)
    cli.store([{"game": "counter", "match": "m", "seed": "s"}, *[{"action": {}}] * 600])
    client.ForkMatch(match="m", fork="f", turn=590)  # Past two snapshots.
    client.append("f", *[act(0, number, {}) for number in range(591, 601)])
    fork, parent = cli.json("state", "f", "m")
    assert (fork["state"], fork["digest"]) == (parent["state"], parent["digest"])
    assert cli.json("verify", "f")[-1]["passed"]


def test_a_retry_finds_the_first_fork_even_after_both_have_moved_on(client):
    client.create("m", players=["ann", "bo"])
    client.append("m", move(0, 1, "e4"))
    first = client.ForkMatch(match="m", fork="f")
    client.append("m", move(1, 1, "e5"))
    client.append("f", move(1, 1, "c5"))
    again = client.ForkMatch(match="m", fork="f")
    assert (first.duplicate, again.duplicate) == (False, True)
    assert (again.match.parent, again.match.turns) == (first.match.parent, 2)

    for other in [{"turn": 2}, {"anonymous": True}, {"fork": "m"}, {"match": "f"}]:
        request = {"match": "m", "fork": "f", **other}
        refusal("ALREADY_EXISTS", "MATCH_CONFLICT", lambda r=request: client.ForkMatch(**r))
    assert not client.ForkMatch(match="m", anonymous=True).match.players


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["m", "--turn", 5], "has turns 0 to 4, and no turn 5"),
        (["m"], "fork an earlier turn"),
        (["m", "--turn", 1, "--id", "a b"], "may hold only letters"),
        (["nobody"], "no match"),
    ],
)
def test_a_fork_that_cannot_be_played_is_refused(cli, arguments, cause):
    cli.store(chess("m", FOOLS_MATE))
    assert cause in cli("fork", *arguments, status=1).stderr
    assert len(cli.json("matches")) == 1


def test_a_fork_keeps_a_swap_and_drops_an_ending(cli, client):
    swap = {
        "sender": "REFEREE",
        "propose": {"profile": {"safeguard_prism": {"shield_percent": 40}}},
    }
    cli.store([*DUEL[:2], swap, *DUEL[2:-1], {"end": {"reason": "RESIGNED"}}])
    fork = client.ForkMatch(match="duel", fork="f").match
    assert (fork.swapped, fork.finished, fork.turns) == (True, False, 4)
    client.append("f", act(0, 5, {"step": {}}))
    assert cli.json("state", "f")[0]["state"]["party"][0]["shield"] == 400


def test_a_proposal_that_was_open_lapses_in_the_fork(cli):
    lines = chess("m", ["e4"])
    proposal = {"seat": 1, "propose": {"profile": {}}, "at": "2020-01-01T00:00:00Z"}
    cli.store([lines[0], proposal, lines[1]])
    cli("fork", "m", "--id", "f")
    with cli.start("replay", "f", "--after", 2, "--follow") as watcher:
        assert watcher.next()["lapse"] == {"proposal": 1}


def test_an_import_cannot_add_to_a_fork(cli):
    cli.store(chess("m", ["e4"], seed="s"))
    cli("fork", "m", "--id", "f")
    (line,) = cli.store(chess("f", ["e4", "e5"], seed="s"), status=1)
    assert "did not witness" in line["error"]


def secrets_shown(client, cli, match, seed):
    """Which ways of reading give a spectator something that only an auditor may have."""
    ask = {"match": match, "viewer": SPECTATOR}
    listed = client.ListMatches(viewer=SPECTATOR).matches
    feed = [item for page in client.StreamFeed(viewer=SPECTATOR) for item in page.items]
    effects = client.ListEffects(viewer=SPECTATOR).effects
    patch = payload({"safeguard_prism": {"shield_percent": 30}})
    forks = {"game": "relics", "origin": "ORIGIN_FORKED"}
    preview = client.Preview(filter=forks, profile=patch, viewer=SPECTATOR)
    return {
        "GetMatch": client.GetMatch(**ask).match.raw_seed == seed,
        "GetState": bool(client.GetState(**ask).digest),
        "ListEvents": bool(client.ListEvents(**ask).events[0].digest),
        "StreamMatch": next(client.StreamMatch(**ask)).match.raw_seed == seed,
        "ListMatches": any(m.match == match and m.raw_seed == seed for m in listed),
        "StreamFeed": any(i.match == match and i.created.raw_seed == seed for i in feed),
        "ListEffects": any(effect.match == match for effect in effects),
        "Preview": any(d.match == match for page in preview for d in page.divergences),
        "ExplainTurn": client.ExplainTurn(**ask, turn=1).match.raw_seed == seed,
        "ExplainMatch": next(client.ExplainMatch(**ask)).match.raw_seed == seed,
        "ForkMatch": succeeds(lambda: cli("end", client.ForkMatch(**ask, turn=1).match.match)),
        "Preview of one": succeeds(lambda: list(client.Preview(**ask))),
        "SummariseMatch": succeeds(lambda: client.SummariseMatch(**ask)),
        "ExportCase": succeeds(lambda: list(client.ExportCase(match=match))),
        "state": "digest" in cli.json("state", match, "--spectator")[0],
    }


def succeeds(call):
    try:
        refusal("PERMISSION_DENIED", "NOT_ALLOWED", call)
    except pytest.fail.Exception:
        return True
    return False


def test_forks_keep_the_seed_secret_until_every_ancestor_has_ended(cli, client):
    cli.store([{**DUEL[0], "seed": "s", "reveal": True}, *DUEL[1:]])
    seed = hashlib.sha256(b"s").digest()
    assert not client.ForkMatch(match="duel", fork="child").match.raw_seed
    client.ForkMatch(match="child", fork="early")
    client.append("child", resign(0, 6))
    client.ForkMatch(match="child", fork="late")  # Of a finished match, whose parent is open.
    client.ForkMatch(match="duel", fork="open")
    client.ForkMatch(match="open", fork="under-open")
    for match in ["early", "late", "under-open"]:
        client.append(match, resign(0, 6))

    def shown(match):
        return set(secrets_shown(client, cli, match, seed).values())

    assert [shown(match) for match in ["child", "early", "late"]] == [{False}] * 3
    client.append("duel", resign(0, 6))
    assert shown("under-open") == {False}
    client.append("open", resign(0, 6))
    assert [shown(match) for match in ["child", "early", "late", "under-open"]] == [{True}] * 4


@pytest.mark.parametrize("other", ["fork", "same seed"])
def test_a_finished_match_keeps_a_seed_that_is_still_in_play(cli, client, other):
    seed = hashlib.sha256(b"s").digest()
    cli.store(
        [{**DUEL[0], "seed": "s", "reveal": True}, *DUEL[1:], {"end": {"reason": "RESIGNED"}}]
    )
    cli.store([{**DUEL[0], "match": "offline", "seed": "s"}])
    if other == "fork":
        client.ForkMatch(match="duel", fork="other")
    else:
        client.create("other", "runes", seed="s")

    def shown():
        listed = client.ListMatches().matches[0]
        return {
            "player": client.GetMatch(match="duel", viewer={"seat": 0}).match.raw_seed == seed,
            "analyst": client.GetMatch(match="duel", viewer={"analyst": {}}).match.raw_seed == seed,
            "unnamed": listed.raw_seed == seed,
            "revealed": listed.revealed,
            "case": succeeds(lambda: list(client.ExportCase(match="duel"))),
        }

    assert not any(shown().values()), shown()
    refusal("INVALID_ARGUMENT", "INVALID_REQUEST", lambda: client.GetState(match="duel"))
    assert '"other"' in cli("case", "export", "duel", status=1).stderr
    cli("case", "export", "duel", "--force")
    client.SummariseMatch(match="duel", viewer={"seat": 0})
    cli("end", "other")
    assert all(shown().values()), shown()


def test_a_fork_of_chess_holds_nothing_back(cli):
    cli.store(chess("m", FOOLS_MATE))
    cli("fork", "m", "--turn", 2)
    cli("case", "export", "m")


def test_a_line_of_open_forks_has_a_limit(client):
    client.create("f0")
    for depth in range(64):
        client.ForkMatch(match=f"f{depth}", fork=f"f{depth + 1}")
    refusal("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", lambda: client.ForkMatch(match="f64"))
