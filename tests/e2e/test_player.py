"""A player's record, for support."""

import pytest
from cli import FOOLS_MATE, Cli, chess
from client import code_of, move
from tokens import KeyedServer

ANN = "ann-4417"


@pytest.fixture
def studio(tmp_path):
    with KeyedServer(tmp_path) as server:
        server.cli = lambda role: Cli("--server", server.address, "--token", server.token(role))
        admin = server.cli("admin")
        admin.store(
            chess("won", FOOLS_MATE, players=["bo", ANN]),
            chess("lost", FOOLS_MATE, players=[ANN, "bo"]),
            chess("voided", FOOLS_MATE, players=["bo", ANN]),
            chess("others", FOOLS_MATE, players=["bo", "cy"]),
        )
        admin.store(chess("forged", ["e5"], players=[ANN, "bo"]), status=1)
        admin("dispute", "open", "voided", "T-1")
        admin("dispute", "resolve", "voided", "T-1", "--verdict", "upheld", "--void")
        admin("dispute", "open", "others", "T-2")

        backend = server.as_("backend")
        backend.create("live", players=["bo", ANN])
        backend.append("live", move(0, 1, "e4"), move(1, 1, "e5"))
        for illegal in [move(0, 2, "e8"), move(1, 2, "d5"), move(1, 2, "a6")]:
            assert code_of(backend.append, "live", illegal) != "OK"
        wrong = [{"turn": 1, "seat": 0, "hash": "bo's"}, {"turn": 2, "seat": 1, "hash": "ann's"}]
        backend.ReportViews(match="live", reports=wrong)
        yield server


def test_it_has_the_players_own_matches_refusals_desyncs_and_disputes(studio):
    (record,) = studio.cli("support").json("player", ANN)
    totals = {
        "matches": 4,
        "wins": 1,
        "open": 1,
        "voided": 1,
        "refusals": 3,
        "desyncs": 1,
        "disputes": 1,
    }
    assert record | totals | {"player": ANN} == record
    live, voided, *older = record["history"]
    assert [entry["match"]["match"] for entry in older] == ["lost", "won"]
    assert (live["refusals"], live["desync"]["turn"]) == (2, 2)
    assert "raw_seed" not in live["match"] or live["match"]["raw_seed"] == ""
    assert voided["disputes"][0]["ticket"] == "T-1"
    assert record["refused_uploads"][0]["match"] == "forged"

    text = studio.cli("support")("player", ANN, "--show", 0).stdout
    assert "4 matches, 1 win, 1 open, 1 void. 3 refusals, 1 desync, 1 dispute." in text
    assert "and 2 older, with nothing amiss" in text


def test_reading_it_is_in_the_access_log(studio):
    studio.cli("support")("player", ANN)
    entries = studio.as_("admin").ListAccessLog(subject="the-support").entries
    assert {entry.method for entry in entries} == {"StreamPlayerRecord"}
    assert {match for entry in entries for match in entry.matches} >= {
        "won",
        "lost",
        "voided",
        "live",
    }


def test_an_erased_player_has_none(studio):
    studio.cli("admin")("erase", ANN)
    (record,) = studio.cli("support").json("player", ANN)
    assert (record["matches"], record["refusals"], record["history"]) == (0, 0, [])


@pytest.mark.parametrize(("game", "matches", "refusals"), [("chess", 4, 3), ("relics", 0, 0)])
def test_a_token_for_some_games_gets_only_those(studio, game, matches, refusals):
    pages = list(studio.as_("support", games=[game]).StreamPlayerRecord(player=ANN))
    assert (pages[-1].totals.matches, pages[-1].totals.refusals) == (matches, refusals)
    assert sum(len(page.history) for page in pages) == matches
    assert len(pages[0].refused_uploads) == min(1, refusals)
