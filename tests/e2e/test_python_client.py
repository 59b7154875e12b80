"""The Python client's own behaviour. test_clients.py has what all clients share."""

import asyncio
import json
import math
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import scoresheet
from cli import Cli, jsonl
from harness import PATIENCE_S, ROOT
from link import Link
from scoresheet import Client, aio, pack, view_hash
from scoresheet.v1.access_service_pb2 import GetCallerRequest
from scoresheet.v1.challenge_service_pb2 import CreateChallengeRequest
from scoresheet.v1.determinism_service_pb2 import FindDesyncRequest, VerifyRequest
from scoresheet.v1.event_pb2 import (
    END_REASON_AGREED,
    END_REASON_RESIGNED,
    END_REASON_TIMEOUT,
    Answer,
    NewEvent,
)
from scoresheet.v1.log_service_pb2 import AppendRequest, ImportedMatch
from test_tokens import make_certificate
from tokens import KeyedServer

ADD = {"add": 1}


@pytest.fixture
def sdk(server):
    Cli("--server", server.address)(
        "rules", "add", ROOT / "tests/tools/sdk/counter.lua", "--no-check"
    )
    with Client(server.address) as client:
        client.create("counter", match="m")
        yield client


def test_the_hash_gives_the_documented_vectors():
    page = (ROOT / "docs/reference/reports.md").read_text()
    vectors = re.findall(r"^view +(.*)\ncanonical .*\nhash +(\w+)", page, re.MULTILINE)
    assert len(vectors) == 7
    for view, expected in vectors:
        assert view_hash(json.loads(view)) == expected


def test_the_hash_is_of_the_keys_that_are_sent():
    assert view_hash({True: 1, None: 2, 3: (4,)}) == view_hash({"true": 1, "null": 2, "3": [4]})


def test_a_built_in_game_takes_and_gives_plain_values(sdk):
    match = sdk.create("chess", players=["ann", "bo"], labels={"mode": "blitz"}).match
    white, black = sdk.join(match, 0), sdk.join(match, 1)
    assert len(white.state(legal_actions=True).legal_actions) == 20
    white.act({"move": "e4"})
    assert black.state().view["fen"].startswith("rnbqkbnr/pppppppp/8/8/4P3/")
    black.propose({})
    white.send(NewEvent(approve=Answer(proposal=1)))
    assert sdk.state(match).reply.swap_pending
    white.offer_draw()
    assert black.offer_draw().finished
    assert sdk.match(match).outcome.reason == END_REASON_AGREED


def test_a_read_is_a_spectators_unless_it_says_otherwise(sdk):
    assert sdk.state("m").view == next(sdk.watch("m")).view == {"total": 0}
    assert sdk.state("m", 1).view == {"total": 0, "seat": 1}


def test_only_a_wrong_view_is_a_desync(sdk):
    sdk.join("m", 0).act({"add": 0.5}, view={"total": 0.5, "seat": 0})
    sdk.join("m", 1).report(1, {"total": 1, "seat": 1})
    found = sdk.call(FindDesyncRequest(match="m", viewer={"auditor": {}}))
    assert (found.compared, [desync.seat for desync in found.desyncs]) == (2, [1])


def test_failures_have_their_class_and_reason(sdk):
    seat = sdk.join("m", 0)
    for kind, reason, call in [
        (scoresheet.Refused, "ILLEGAL_EVENT", lambda: seat.act({"add": 0})),
        (scoresheet.Conflict, "STALE_STATE", lambda: seat.act(ADD, expected_events=4)),
        (scoresheet.Conflict, "MATCH_CONFLICT", lambda: sdk.create("chess", match="m")),
        (scoresheet.NotFound, "UNKNOWN_MATCH", lambda: next(sdk.watch("other"))),
        (scoresheet.InvalidRequest, "INVALID_CURSOR", lambda: next(sdk.feed(cursor="x"))),
        (scoresheet.InvalidRequest, "INVALID_REQUEST", lambda: sdk.join("m", 2)),
        (scoresheet.InvalidRequest, "LIMIT_EXCEEDED", lambda: seat.act({"add": "x" * 5_000_000})),
    ]:
        with pytest.raises(kind) as failure:
            call()
        assert failure.value.reason == reason
    with pytest.raises(ValueError, match="not JSON"):
        seat.act({"add": math.nan})
    assert seat.act(ADD).events == 1


def test_another_writers_equal_action_is_not_taken_for_ours(sdk):
    first, second = sdk.join("m", 0), sdk.join("m", 0)
    first.act(ADD)
    with pytest.raises(scoresheet.Conflict, match="another writer"):
        second.act(ADD)
    assert second.act(ADD).events == 2

    updates = first.watch(from_start=True)
    assert [next(updates).events for _ in range(3)] == [0, 1, 2]
    assert first.act(ADD).events == 3


def test_one_of_two_writers_equal_actions_from_an_outage_is_a_conflict(sdk, server, caplog):
    first, second = sdk.join("m", 0), sdk.join("m", 0)
    server.kill()
    with pytest.raises(scoresheet.Unavailable):
        sdk.call(GetCallerRequest())  # Uses up the dead connection.
    with ThreadPoolExecutor() as pool:
        moves = [pool.submit(seat.act, ADD) for seat in (first, second)]
        while caplog.text.count("will be retried") < 2:
            time.sleep(0.01)
        server.start(server.address)
    failures = [move.exception().reason for move in moves if move.exception()]
    assert (failures, sdk.state("m").events) == (["NUMBER_CONFLICT"], 1)


def test_an_action_whose_reply_was_lost_is_ours_when_it_is_flushed(sdk, server):
    with Link(server.address) as link, Client(link.address, timeout=1, patience=0) as client:
        seat = client.join("m", 0)
        link.cut()
        with pytest.raises(scoresheet.Unavailable):
            seat.act(ADD)
        link.mend()
        sdk.call(AppendRequest(match="m", events=[NewEvent(number=1, action=pack(ADD))]))
        assert seat.flush().events == 1


def test_a_seat_goes_on_from_the_numbers_in_a_state_that_it_has_read(sdk):
    first, second = sdk.join("m", 0), sdk.join("m", 0)
    second.act(ADD)
    next(first.watch())
    assert first.act(ADD).events == 2
    second.state()
    assert second.act(ADD).events == 3


@pytest.mark.parametrize("seat", [None, "0", True, -1, 0.0])
def test_a_seat_is_a_whole_number(sdk, seat):
    for call in (lambda: sdk.join("m", seat), lambda: sdk.referee("m").act(seat, ADD)):
        with pytest.raises(TypeError, match="seat must be"):
            call()


def test_a_str_is_not_taken_for_a_list_of_letters(sdk):
    for name in ("players", "public_labels"):
        with pytest.raises(TypeError, match=name):
            sdk.create("counter", **{name: "ab"})


def test_threads_may_share_a_seat(sdk):
    with ThreadPoolExecutor(4) as pool:
        receipts = list(pool.map(sdk.join("m", 0).act, [ADD] * 20))
    assert sorted(receipt.events for receipt in receipts) == list(range(1, 21))


def test_an_unanswered_action_holds_up_the_next_until_it_is_flushed(sdk, server):
    with Link(server.address) as link, Client(link.address, timeout=1, patience=0) as client:
        seat = client.join("m", 0)
        link.cut()
        with pytest.raises(scoresheet.Unavailable):
            seat.act(ADD)
        link.mend()
        with pytest.raises(scoresheet.ScoresheetError, match="flush"):
            seat.act(ADD)
        assert (seat.unsent, seat.flush().events, seat.act(ADD).events) == (1, 1, 2)


def test_a_cancelled_task_leaves_its_action_to_be_flushed(sdk, server):
    async def play(link):
        async with aio.Client(link.address) as client:
            seat = await client.join("m", 0)
            link.cut()
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(seat.act(ADD), 0.2)
            link.mend()
            return seat.unsent, (await seat.flush()).events, (await seat.act(ADD)).events

    with Link(server.address) as link:
        assert asyncio.run(play(link)) == (1, 1, 2)


def test_a_watch_lists_legal_actions_and_ends_with_the_outcome(sdk):
    referee, updates = sdk.referee("m"), sdk.watch("m", 0, legal_actions=True)
    assert next(updates).event is None
    referee.act(1, {"add": 2})
    update = next(updates)
    assert (update.action, [legal.action for legal in update.legal_actions]) == ({"add": 2}, [ADD])
    referee.end("TIMEOUT", seat=0)
    [last] = updates
    assert (last.outcome.reason, last.outcome.winners) == (END_REASON_TIMEOUT, [1])
    assert not last.legal_actions


def test_the_feed_resumes_from_an_entrys_cursor(sdk):
    sdk.join("m", 0).resign()
    first = next(sdk.feed(only_finished=True))
    sdk.join(sdk.create("chess", match="n").match, 0).resign()
    second = next(sdk.feed(only_finished=True, cursor=first.cursor))
    assert [first.item.match, second.item.match] == ["m", "n"]


def test_the_feed_has_all_that_happens_after_its_cursor_was_taken(sdk):
    feed = sdk.feed(games=["counter"], cursor=sdk.feed_cursor())
    sdk.create("counter", match="n")
    assert next(feed).item.match == "n"


def test_a_challenges_run_is_uploaded_once_and_is_on_the_leaderboard(sdk, server, tmp_path):
    (tmp_path / "solo.js").write_text("""export default { name: "solo", seats: 1, init: () => ({}),
        apply: (state, seat, { add }, ctx) => ctx.finish({ scores: [add] }) };""")
    Cli("--server", server.address)("rules", "add", tmp_path / "solo.js", "--no-check")
    sdk.call(CreateChallengeRequest(challenge={"challenge": "daily", "game": "solo"}))
    terms = sdk.challenge("daily").challenge
    opening = {"game": terms.game, "challenge": "daily", "seed": terms.seed, "players": ["ann"]}
    won = jsonl([{**opening, "expect": {"scores": [5]}}, {"seat": 0, "action": {"add": 5}}])
    with pytest.raises(ValueError, match="line 2"):
        sdk.upload_run(won[:-5])
    saved_by_notepad = "\ufeff" + won.replace("\n", "\r\n")
    assert [sdk.upload_run(file).duplicate for file in (won, saved_by_notepad)] == [False, True]
    resigned = sdk.upload_run(jsonl([opening, {"end": {"reason": "RESIGNED"}}]))
    assert resigned.outcome.reason == END_REASON_RESIGNED
    places = sdk.leaderboard("daily", around="ann").places
    assert [(place.player, place.score) for place in places] == [("ann", 5)]


def test_an_import_is_idempotent_and_its_refusal_is_raised(sdk):
    def match(name, move):
        events = [NewEvent(action=pack({"move": move}))]
        return ImportedMatch(spec={"match": name, "game": "chess"}, events=events)

    assert [sdk.import_match(match("a", "e4")).duplicate for _ in range(2)] == [False, True]
    with pytest.raises(scoresheet.Refused):
        sdk.import_match(match("b", "e5"))
    assert list(sdk.stream(VerifyRequest(matches=["a"])))[-1].passed


def test_tokens(tmp_path):
    with KeyedServer(tmp_path) as server:
        with Client(server.address, server.token("backend") + "\n") as backend:
            token = backend.issue_token(backend.create("chess", match="m").match, 0)
            backend.call(
                CreateChallengeRequest(
                    challenge={"challenge": "daily", "game": "runes", "score": "gold"}
                )
            )
            runner = backend.issue_challenge_token("daily", "ann")
        with Client(server.address, runner) as ann:
            assert ann.call(GetCallerRequest()).challenge == "daily"
        with Client(server.address, token) as player, pytest.raises(scoresheet.NotAllowed):
            player.join("m", 1)
        for bad in (server.token("backend", exp=1), lambda: "a.b.c"):
            with Client(server.address, bad) as client, pytest.raises(scoresheet.Unauthenticated):
                client.match("m")

        answers = iter([server.token("backend", exp=1), None, token])

        def flaky():
            if answer := next(answers):
                return answer
            raise ConnectionError("the backend is down")

        with Client(server.address, flaky) as client:
            assert client.match("m").game == "chess"


def test_a_token_that_is_not_a_str_is_refused(server):
    with pytest.raises(TypeError, match="a str, not bytes"):
        Client(server.address, b"a.b.c")
    with Client(server.address, lambda: None) as client, pytest.raises(TypeError, match="NoneType"):
        client.match("m")


def test_a_token_function_that_hangs_is_an_outage_that_close_ends(tmp_path):
    async def play(server):
        answers = [asyncio.Future(), server.token("backend")]
        async with aio.Client(server.address, lambda: answers.pop(0), timeout=1) as client:
            assert (await client.create("chess")).game == "chess"

        asked = asyncio.Event()

        async def hang():
            asked.set()
            await asyncio.Future()

        async with aio.Client(server.address, hang, timeout=600) as client:
            call = asyncio.create_task(client.match("m"))
            await asked.wait()
        with pytest.raises(scoresheet.ScoresheetError, match="closed"):
            await call

    with KeyedServer(tmp_path) as server:
        asyncio.run(asyncio.wait_for(play(server), PATIENCE_S))


def test_tls_checks_the_server(tmp_path):
    (cert, key), (other, _) = (make_certificate(tmp_path / name) for name in ("own", "other"))
    with KeyedServer(tmp_path, "--tls-cert", cert, "--tls-key", key) as server:
        with Client(server.address, server.token("backend"), ca_file=cert) as client:
            assert client.create("chess").game == "chess"
        wary = Client(server.address, server.token("backend"), ca_file=other, patience=0)
        with wary, pytest.raises(scoresheet.Unavailable):
            wary.create("chess")


def test_a_token_does_not_leave_the_machine_unencrypted():
    with pytest.raises(ValueError, match="unencrypted"):
        Client("scores.invalid:7420", "a.b.c")
