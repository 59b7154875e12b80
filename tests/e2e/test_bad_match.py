"""One damaged match is reported in its place, and fails no call for the others."""

import time

import pytest
from cli import chess
from client import AUDITOR
from databases import Postgres, Stateless, make_key, sql
from scoresheet.v1.error_pb2 import REASON_DAMAGED

MATE = ["e4", "f5", "exf5", "g5", "Qh5#"]  # The capture is an effect.
ITS_PLAYERS = r"key = '\x02'::bytea || 'bad'"
DAMAGE = {
    "header": r"UPDATE scoresheet.matches SET header = '\xff' WHERE match = 'bad'",
    "players": rf"UPDATE scoresheet.rows SET value = '\xff'::bytea || value WHERE {ITS_PLAYERS}",
    "events": r"UPDATE scoresheet.parts SET events = '\xff' WHERE match = 'bad'",
    "version": r"UPDATE scoresheet.matches SET header = header || '\x120178' WHERE match = 'bad'",
}


@pytest.fixture(scope="module")
def database():
    with Postgres() as running:
        yield running


@pytest.fixture
def whole(database, tmp_path):
    """A server with the matches "a", "bad" and "c", and a way to run SQL on its store."""
    url = database.new_database()
    with Stateless(tmp_path / "server", url, make_key(tmp_path)) as server:
        ids = ["a", "bad", "c"]
        server.cli.store(*[chess(id, MATE, players=["ann", "bob"]) for id in ids])
        server.sql = lambda statement: sql(url, statement)
        yield server


@pytest.fixture
def damaged(whole, part):
    whole.sql(DAMAGE[part])
    return whole


@pytest.mark.parametrize("part", ["header", "players"])
def test_a_listing_names_it_and_goes_on(damaged):
    page = damaged.client.ListMatches()
    assert ([match.match for match in page.matches], page.missed_matches) == (["a", "c"], ["bad"])
    for command in [["matches"], ["summary", "--all"]]:
        done = damaged.cli(*command, "--json", status=1)
        assert '"match":"c"' in done.stdout
        assert '"bad"' in done.stderr


@pytest.mark.parametrize("part", DAMAGE)
def test_the_feed_and_an_export_name_it_and_go_on(damaged, part):
    items = [item for page in damaged.client.StreamFeed(viewer=AUDITOR) for item in page.items]
    [missed] = [item for item in items if item.HasField("missed")]
    assert (missed.match, missed.missed.reason == REASON_DAMAGED) == ("bad", part != "version")
    assert [item.event.sequence for item in items if item.match == "c"] == list(range(6))

    done = damaged.cli("export", "--all", status=1)
    assert done.stdout == damaged.cli("export", "a", "c").stdout
    assert "bad" in done.stderr


@pytest.mark.parametrize("part", ["header", "events", "version"])
def test_telemetry_names_it_and_goes_on(damaged):
    stream = damaged.client.FollowEffects(viewer=AUDITOR)
    for page in [damaged.client.ListEffects(viewer=AUDITOR), next(stream)]:
        assert page.missed_matches == ["bad"]
        assert {found.match for found in page.effects} == {"a", "c"}
    stream.cancel()
    assert '"bad"' in damaged.cli("effects", status=1).stderr

    game = {"game": "chess"}
    page = damaged.client.ListFacts(filter=game, figure="FIGURE_MATCHES")
    assert ([fact.match for fact in page.facts], page.missed_matches) == (["a", "c"], ["bad"])
    *_, last = damaged.client.QueryStats(filter={**game, "player": "ann"})
    assert (last.groups[0].matches, last.progress.matches_unreadable) == (2, 1)
    *_, last = damaged.client.Preview(filter=game, profile={"json": "{}"}, viewer=AUDITOR)
    assert (last.matches, last.damaged) == (2, 1)


@pytest.mark.parametrize("part", ["header", "events", "version"])
def test_verify_and_prune_count_it_and_go_on(damaged):
    *_, last = damaged.client.Verify(all=True)
    assert (last.matches, last.failed) == (3, 1)
    *_, last = damaged.client.Prune(before={"seconds": int(time.time()) + 2})
    assert (last.pruned, last.damaged) == (2, 1)


@pytest.mark.parametrize("part", ["players"])
def test_erasure_does_all_that_it_can_and_claims_no_more(damaged):
    assert '"bad" hold the id' in damaged.cli("erase", "ann", status=1).stderr
    assert [list(match.players) for match in damaged.client.ListMatches().matches] == [
        ["", "bob"]
    ] * 2

    damaged.sql(rf"UPDATE scoresheet.rows SET value = '\xff' WHERE {ITS_PLAYERS}")
    [totals] = damaged.cli.json("erase", "bob", status=1)
    assert (totals["matches"], totals["matches_unreadable"]) == (2, 1)


def test_a_damaged_dispute_stops_no_list_and_no_erasure(whole):
    for match in ["bad", "c"]:
        whole.client.OpenDispute(match=match, ticket="t", note="ann cheated")
    whole.sql(
        r"UPDATE scoresheet.rows SET value = '\xff'::bytea || value"
        r" WHERE substr(key, 1, 2) = '\x0b64' AND position('bad' IN key) > 0"
    )
    assert "holds the id" in whole.cli("erase", "ann", status=1).stderr
    page = whole.client.ListDisputes()
    assert page.missed_matches == ["bad"]
    assert [dispute.entries[0].note for dispute in page.disputes] == ["[erased] cheated"]
    assert not whole.client.ListMatches(filter={"player": "ann"}).matches
