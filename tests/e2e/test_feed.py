"""The feed of some games, from now, or of finished matches only, on both stores."""

import re

import pytest
from cli import FOOLS_MATE, Cli, chess
from client import Client, move, refusal, resign
from databases import Stateless, make_key
from harness import Server

MATE = [move(ply % 2, ply // 2 + 1, text) for ply, text in enumerate(FOOLS_MATE)]
OVER_AT_ONCE = b"""return { name = "instant", apply = function() end,
  init = function(_, ctx) ctx.finish { winners = { 0 } } return {} end }"""


@pytest.fixture(params=["rocksdb", "postgres"])
def server(request, tmp_path):
    if request.param == "rocksdb":
        stopped = Server(tmp_path)
    else:
        url = request.getfixturevalue("postgres").new_database()
        stopped = Stateless(tmp_path / "server", url, make_key(tmp_path))
    with stopped as running:
        yield running


def items(client, **asked):
    pages = client.StreamFeed(**asked)
    return [(item.match, item.WhichOneof("item")) for page in pages for item in page.items]


def end_in_every_way(server):
    """Returns the matches that a backend should hear of, in order."""
    client, cli = Client(server.channel), Cli("--server", server.address)
    for match in ("open", "mated", "resigned", "ended"):
        client.create(match, players=["ann", "bo"])
        client.append(match, MATE[0])
    client.append("mated", *MATE[1:])
    client.append("resigned", resign(1, 1))
    client.EndMatch(match="ended", end={"reason": "END_REASON_ABANDONED"})
    cli.store(chess("imported", FOOLS_MATE))
    client.AddRuleset(source=OVER_AT_ONCE, no_check=True)
    client.create("instant", "instant")

    client.ForkMatch(match="mated", fork="fork", turn=3)
    client.append("fork", MATE[3])
    bots = {"spec": {"match": "bots", "game": "chess"}, "events": MATE, "simulated": True}
    assert next(client.ImportMatches([{"matches": [bots]}])).results[0].HasField("outcome")
    ticket = {"match": "resigned", "ticket": "T-1"}
    client.OpenDispute(**ticket)
    client.ResolveDispute(**ticket, verdict={"finding": "FINDING_UPHELD", "void_match": True})
    return ["mated", "resigned", "ended", "imported", "instant"]


def test_only_finished_gives_each_real_result_once(server, client):
    expected = end_in_every_way(server)
    assert items(client, only_finished=True) == [(match, "finished") for match in expected]
    mated = next(client.StreamFeed(only_finished=True)).items[0].finished
    assert (mated.outcome.winners, mated.players) == ([1], ["ann", "bo"])
    assert items(client, only_finished=True, games=["instant"]) == [("instant", "finished")]
    assert "finished" not in {kind for _, kind in items(client)}


def test_games_choose_matches_and_the_cursor_passes_the_others(client):
    client.create("a", "runes")
    client.create("b")
    assert items(client, games=["chess", "relics"]) == [("b", "created")]
    (empty,) = client.StreamFeed(games=["relics"])
    assert not empty.items
    assert list(client.StreamFeed(cursor=empty.cursor)) == []
    assert (
        "chses"
        in refusal("NOT_FOUND", "UNKNOWN_GAME", lambda: items(client, games=["chses"])).message
    )


@pytest.mark.parametrize("history", [0, 2])
def test_from_now_gives_a_cursor_at_once_and_then_only_news(client, history):
    for number in range(history):
        client.create(f"old{number}")
    stream = client.StreamFeed(from_now=True, follow=True)
    first = next(stream)
    assert not first.items
    client.create("new")
    assert [item.match for item in next(stream).items] == ["new"]
    assert items(client, from_now=True, cursor=first.cursor) == [("new", "created")]


def test_the_command_lists_follows_and_resumes(server, client):
    cli = Cli("--server", server.address)
    cli.store(chess("first", FOOLS_MATE, players=["ann", "bo"]))
    assert "first  chess  finished: bo wins" in cli("feed", "--only-finished").stdout
    cursor = re.search(r"--cursor (\S+)", cli("feed", "--from-now").stderr)[1]
    with cli.start(
        "feed", "--only-finished", "--game", "chess", "--follow", "--cursor", cursor
    ) as feed:
        cli.store(chess("second", FOOLS_MATE))
        line = feed.next()
    assert (line["match"], line["finished"]["outcome"]["winners"]) == ("second", [1])
    assert cli.json("feed", "--cursor", line["cursor"]) == []
