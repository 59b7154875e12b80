"""A challenge's board and figures stay true, whatever becomes of its runs."""

import json
import random
import threading
import time
from contextlib import suppress

import grpc
import pytest
from challenges import (
    MORE,
    SAY,
    Studio,
    board,
    open_daily,
    say,
    stored_matches,
    upload,
    void,
)
from cli import Cli
from client import AUDITOR, Client, payload, refusal
from databases import Stateless, make_key, wait_until
from harness import Server


@pytest.fixture
def studio(tmp_path):
    with Studio(tmp_path) as server:
        yield server


@pytest.fixture(params=["rocksdb", "postgres"])
def either_store(request, tmp_path):
    if request.param == "rocksdb":
        server = Server(tmp_path)
    else:
        url = request.getfixturevalue("postgres").new_database()
        server = Stateless(tmp_path / "server", url, make_key(tmp_path))
    with server:
        yield server


def test_a_board_ranks_by_a_field_of_the_last_state_or_the_lowest_first(client, server):
    cli = Cli("--server", server.address)
    open_daily(client, score="said[0]", lowest=True)
    upload(client, ("ann", 2.5), ("bo", -7), ("cy", 0), ("di", 2.5), ("bo", 1))
    gives_up = [{"game": "say", "challenge": "daily", "players": ["ed"]}]
    assert "score" not in cli.store([*gives_up, {"end": {"reason": "RESIGNED"}}])[0]
    assert [line[1:3] for line in board(client)] == [
        ("bo", -7),
        ("cy", 0),
        ("ann", 2.5),
        ("di", 2.5),
    ]

    create = ["challenge", "create", "delve", "--game", "runes", "--any-seed", "--score"]
    cli(*create, "gold")
    (played,) = cli.json("simulate", "runes", "--matches", "1", "--seed", "s")
    opening, *events = map(json.loads, cli("export", played["match"]).stdout.splitlines())
    opening = {"game": "runes", "challenge": "delve", "raw_seed": opening["raw_seed"]}
    cli.store([opening | {"players": ["ann"]}, *events])
    gold = cli.json("state", played["match"])[0]["state"]["gold"]
    assert [line["score"] for line in cli.json("leaderboard", "delve")] == [gold]


@pytest.mark.parametrize(
    ("game", "score", "cause"),
    [
        ("runes", None, "runes gives no scores"),
        ("runes", "glod", 'no field "glod"'),
        ("runes", "gold.coins", 'no field "coins"'),
        ("runes", "gold[0]", 'no field "0"'),
        ("relics", "party[0].nope", 'no field "nope"'),
        ("relics", "party.hp", "holds many values"),
        ("relics", "party[0]", "is not a number"),
        *[("say", path, "is not a path") for path in ["gold[", "a..b", "[0]", "a[x]", "a[0]b"]],
    ],
)
def test_a_score_that_no_run_could_have_is_refused_at_once(client, game, score, cause):
    call = lambda: open_daily(client, game=game, score=score)  # noqa: E731
    assert cause in refusal("INVALID_ARGUMENT", "INVALID_REQUEST", call).message
    assert not client.ListChallenges().challenges


@pytest.mark.parametrize("hook", ["", "on_leave = function(s, seat, why, ctx) ctx.finish {} end,"])
def test_to_resign_takes_no_place_by_a_field_of_the_state(server, hook):
    cli = Cli("--server", server.address)
    cli("rules", "add", "-", input=SAY.replace("on_timer =", f"{hook} on_timer ="))
    cli("challenge", "create", "daily", "--game", "say", "--score", "said[0]")
    quits = [{"game": "say", "challenge": "daily", "players": ["ann"]}, MORE]
    plays = say(-5, challenge="daily", players=["bo"])
    cli.store([*quits, {"end": {"reason": "RESIGNED"}}], plays)
    assert [line["player"] for line in cli.json("leaderboard", "daily")] == ["bo"]


def test_the_moves_of_a_voided_run_take_no_place_at_other_times(studio):
    admin, ann = studio.as_("admin"), studio.device("ann")
    open_daily(admin)

    def at(ms):
        return say(9, at=f"2026-03-01T12:00:00.00{ms}Z")

    (original,) = studio.device("bo").store(at(0))
    _, cheat, honest = ann.store(at(1), at(2), say(4))
    void(admin, cheat["match"])
    assert board(admin) == [(1, "bo", 9, original["match"]), (2, "ann", 4, honest["match"])]
    unchanged, shifted = ann.store(at(2), at(3), status=1)
    assert f'"{cheat["match"]}", which has been voided' in unchanged["error"]
    assert "same seed and actions has been voided" in shifted["error"]
    studio.device("cy").store(at(4), status=1)
    void(admin, honest["match"])
    assert board(admin) == [(1, "bo", 9, original["match"])]


def test_erasing_a_player_who_is_called_as_a_challenge_leaves_it_its_runs(client, server):
    cli = Cli("--server", server.address)
    open_daily(client, tries=1)
    upload(client, ("daily", 1), ("bo", 2), ("bo", 3))
    client.create("own", labels={"challenge": "daily"})
    client.ErasePlayer(player="daily", force=True)
    found = cli.json("matches", "--label", "challenge=daily")
    assert sorted(any(line["players"]) for line in found) == [False, True]
    assert 'challenge "daily" allows' in cli("attempts", "--player", "bo").stdout
    assert '"say":3' in cli("attempts", "--player", "bo", "--export").stdout


def test_support_sees_which_run_copies_an_earlier_one(studio):
    admin = studio.as_("admin")
    open_daily(admin)
    original, *_ = upload(admin, ("ann", 5), ("bo", 5), ("cy", 5, "differs"), ("ann", 6))
    places = studio.as_("support").GetLeaderboard(challenge="daily").places
    assert {p.player: p.same_as for p in places} == {"ann": "", "bo": original.match, "cy": ""}
    assert not any(place.same_as for place in studio.player("cy").GetLeaderboard().places)


def check_against_a_recount(client):
    """Each run's word is its place among the uploads."""
    runs = []
    for match in stored_matches(client):
        if any(match.players) and not match.voided and not match.HasField("parent"):
            (event,) = client.events(match.match, viewer=AUDITOR)
            (word,) = json.loads(event.action.json)["word"]
            runs.append((-match.outcome.scores[0], word, match.players[0], match.match))
    best = {}
    for score, _, player, match in sorted(runs):
        best.setdefault(player, (len(best) + 1, player, -score, match))
    expected = list(best.values())
    assert board(client) == expected
    assert client.GetLeaderboard(challenge="daily").players == len(expected)
    for rank, player, *_ in expected:
        first = min(max(rank - 3, 0), max(len(expected) - 5, 0))
        assert board(client, around=player, limit=5) == expected[first : first + 5]
    assert board(client, offset=len(expected)) == []
    return expected


def test_the_board_equals_a_recount_after_voids_erasures_prunes_and_a_kill(either_store):
    dice, client = random.Random(17), Client(either_store.channel)
    open_daily(client)
    scores = [-3, -0.25, 0, 1, 2, 2, 2, 255, 256, 1e18]
    words = iter(range(10**6))

    def play(runs):
        batch = [
            (f"player-{dice.randrange(40)}", dice.choice(scores), next(words)) for _ in range(runs)
        ]
        return [result.match for result in upload(client, *batch)]

    def recount():
        return check_against_a_recount(client)

    old = play(60)
    time.sleep(0.01)  # So that a time lies between the two batches.
    between = {"seconds": time.time_ns() // 10**9, "nanos": time.time_ns() % 10**9}
    play(60)
    client.ForkMatch(match=old[0], turn=0, fork="fork")
    client.append("fork", {"number": 1, "action": payload({"say": 2e18})})
    places = recount()

    for _, _, _, match in places[::3]:
        void(client, match)
    void(client, "fork")
    assert recount() != places
    for _, player, _, _ in places[1:20:4]:
        client.ErasePlayer(player=player, skip_compaction=True)
    assert len(recount()) <= len(places) - 5
    assert list(client.Prune(before=between))[-1].pruned == 60
    recount()

    def until_it_dies():
        with suppress(grpc.RpcError):
            while True:
                for match in play(8)[:2]:
                    void(client, match)

    stored = len(stored_matches(client))
    player = threading.Thread(target=until_it_dies)
    player.start()
    wait_until(lambda: len(stored_matches(client)) > stored + 30)
    either_store.process.kill()
    player.join()
    either_store.restart()
    client = Client(either_store.channel)
    play(1)  # It waits for any commit that the killed server had begun.
    recount()


def test_figures_leave_out_the_runs_until_the_challenge_closes(either_store):
    client = Client(either_store.channel)
    open_daily(client)
    upload(client, ("ann", 5), ("bo", 7))

    def counted():
        *_, stats = client.QueryStats(filter={"game": "say"}, wait=True)
        facts = client.ListFacts(filter={"game": "say"}, figure="FIGURE_MATCHES").facts
        return sum(group.matches for group in stats.groups), stats.matches_open, len(facts)

    assert counted() == (0, 2, 0)
    client.CloseChallenge(challenge="daily")
    assert counted() == (2, 0, 2)
