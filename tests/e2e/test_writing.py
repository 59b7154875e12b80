"""No event is lost or doubled, however a client retries."""

from concurrent.futures import ThreadPoolExecutor

from client import Client, move, refusal, resign, shuffle
from scoresheet.v1.error_pb2 import REASON_ILLEGAL_EVENT, REASON_UNKNOWN_MATCH


def test_a_retry_gets_the_first_receipt_at_any_later_time(server, client):
    client.create("m")
    first = client.append("m", move(0, 1, "Nf3"), expected_events=0)
    assert not first.duplicate

    def check_retry(client, events):
        for spelling in ["Nf3", "g1f3"]:
            again = client.append("m", move(0, 1, spelling), expected_events=0)
            assert (again.duplicate, again.receipt) == (True, first.receipt)
        assert len(client.events("m")) == events

    check_retry(client, 1)
    client.append("m", *shuffle(1, 600))
    check_retry(client, 600)
    server.restart()
    client = Client(server.channel)
    check_retry(client, 600)
    client.append("m", resign(0, 301))
    check_retry(client, 601)


def test_concurrent_retries_store_one_event(server, client):
    rivals = [Client(server.connect()) for _ in range(8)]
    with ThreadPoolExecutor(len(rivals)) as pool:
        created = list(pool.map(lambda rival: rival.create("m"), rivals))
        assert sum(not reply.duplicate for reply in created) == 1
        for event in shuffle(0, 20):
            replies = list(pool.map(lambda rival, e=event: rival.append("m", e), rivals))
            assert sum(not reply.duplicate for reply in replies) == 1
            assert all(reply.receipt == replies[0].receipt for reply in replies)
    assert len(client.events("m")) == 20


def test_a_refused_append_says_why_and_stores_nothing(client):
    client.create("m")
    client.append("m", move(0, 1, "e4"), move(1, 1, "e5"))

    def append(*events, **fields):
        return lambda: client.append("m", *events, **fields)

    refusal("ALREADY_EXISTS", "NUMBER_CONFLICT", append(move(0, 1, "d4")))
    gap = refusal("FAILED_PRECONDITION", "NUMBER_GAP", append(move(0, 3, "d4")))
    stale = refusal("ABORTED", "STALE_STATE", append(move(0, 2, "d4"), expected_events=1))
    illegal = refusal(
        "FAILED_PRECONDITION", "ILLEGAL_EVENT", append(move(0, 2, "d4"), move(1, 2, "Ke6"))
    )
    assert (gap.next_number, stale.events, illegal.event_index) == (2, 2, 1)
    assert client.append("m", move(0, 2, "Nc3")).receipt.events == 3


def test_an_id_is_not_reused_for_another_match(client):
    client.create("m", players=["ann", "bo"])
    refusal("ALREADY_EXISTS", "MATCH_CONFLICT", lambda: client.create("m", players=["bo", "ann"]))


def test_a_stream_answers_each_request_in_order(client):
    matches = ["a", "b", "c"]
    for match in matches:
        client.create(match)
    requests = []
    for event in shuffle(0, 100):
        requests.append({"appends": [{"match": match, "events": [event]} for match in matches]})
        requests.append({})  # Its answer is ready first, and must wait its turn.

    responses = list(client.AppendStream(requests))

    receipts = [[result.stored.receipt for result in reply.results] for reply in responses]
    assert [[(r.match, r.events) for r in row] for row in receipts[::2]] == [
        [(match, events) for match in matches] for events in range(1, 101)
    ]
    assert receipts[1::2] == [[]] * 100


def test_a_refusal_in_a_stream_spares_the_other_appends(client):
    client.create("m")
    appends = [
        {"match": "lost", "events": [move(0, 1, "e4")]},
        {"match": "m", "events": [move(0, 1, "e5")]},
        {"match": "m", "events": [move(0, 1, "e4")]},
    ]
    (response,) = client.AppendStream([{"appends": appends}])
    lost, illegal, good = response.results
    assert (lost.error.reason, illegal.error.reason) == (REASON_UNKNOWN_MATCH, REASON_ILLEGAL_EVENT)
    assert good.stored.receipt.events == 1


def test_a_stream_cut_by_a_crash_can_be_sent_again_whole(server, client):
    client.create("m")
    requests = [{"appends": [{"match": "m", "events": [event]}]} for event in shuffle(0, 400)]
    responses = client.AppendStream(requests)
    acknowledged = [next(responses).results[0].stored for _ in range(50)]

    server.restart()
    client = Client(server.channel)
    again = [response.results[0].stored for response in client.AppendStream(requests)]

    assert [(a.duplicate, a.receipt) for a in again[:50]] == [
        (True, a.receipt) for a in acknowledged
    ]
    assert [a.receipt.events for a in again] == list(range(1, 401))
    assert list(client.Verify(all=True))[-1].passed


def test_an_import_left_unfinished_fails_and_stores_nothing(client):
    chunk = {"spec": {"match": "m", "game": "chess"}, "events": shuffle(0, 4), "continues": True}
    refusal(
        "INVALID_ARGUMENT",
        "INVALID_REQUEST",
        lambda: list(client.ImportMatches([{"matches": [chunk]}])),
    )
    assert list(client.ListMatches().matches) == []
