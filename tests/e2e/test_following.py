"""Readers that wait for news see every event once, in order."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from client import Client, act, move, payload, resign, shuffle

MATCHES = ["a", "b", "c"]
ROUNDS = 4
EVENTS_A_ROUND = 2000  # In each match.
EVENTS_AN_APPEND = 20

# A small, fixed window, so that a reader that stalls soon holds up the server's stream.
NARROW = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]


def write_round(client, round_number):
    start = round_number * EVENTS_A_ROUND
    requests = (
        {"appends": [{"match": m, "events": shuffle(ply, ply + EVENTS_AN_APPEND)} for m in MATCHES]}
        for ply in range(start, start + EVENTS_A_ROUND, EVENTS_AN_APPEND)
    )
    for response in client.AppendStream(requests):
        assert all(result.HasField("stored") for result in response.results)


class MatchFollower:
    def __init__(self):
        self.seen = {"a": []}

    def open(self, client):
        return client.StreamMatch(match="a", after=max(self.seen["a"], default=0), follow=True)

    def take(self, page):
        self.seen["a"] += [event.sequence for event in page.events]


class FeedFollower:
    def __init__(self):
        self.seen = {match: [] for match in MATCHES}
        self.cursor = ""

    def open(self, client):
        return client.StreamFeed(cursor=self.cursor, follow=True)

    def take(self, page):
        for item in page.items:
            if item.HasField("event"):
                self.seen[item.match].append(item.event.sequence)
        self.cursor = page.cursor


def read_until(follower, stream, sequence):
    while any(max(seen, default=0) < sequence for seen in follower.seen.values()):
        follower.take(next(stream))


@pytest.mark.parametrize("kind", [MatchFollower, FeedFollower])
def test_a_follower_that_joins_stalls_drops_and_resumes_misses_nothing(server, client, kind):
    for match in MATCHES:
        client.create(match)
    follower = kind()
    with ThreadPoolExecutor(1) as pool:
        for round_number in range(ROUNDS):
            if round_number == 2:
                server.restart()
                client = Client(server.channel)
            written = round_number * EVENTS_A_ROUND
            writing = pool.submit(write_round, client, round_number)
            client.ListEvents(match="a", after=written, wait_ms=60_000)  # The writing has begun.
            with server.connect(*NARROW) as channel:
                stream = follower.open(Client(channel))
                read_until(follower, stream, written + 100)
                writing.result()  # It stalls, and the writer is not held up.
                last = round_number == ROUNDS - 1
                read_until(follower, stream, written + EVENTS_A_ROUND // (1 if last else 2))

    everything = list(range(1, ROUNDS * EVENTS_A_ROUND + 1))
    assert follower.seen == dict.fromkeys(follower.seen, everything)


def test_a_long_poll_waits_for_the_next_event(client):
    client.create("m")
    assert list(client.ListEvents(match="m", wait_ms=50).events) == []
    with ThreadPoolExecutor(1) as pool:
        poll = pool.submit(client.ListEvents, match="m", wait_ms=60_000)
        assert not wait([poll], timeout=0.2).done
        client.append("m", resign(0, 1))
        page = poll.result()
    assert ([event.sequence for event in page.events], page.finished) == ([1], True)


def test_a_watcher_sees_each_step_of_a_swap_as_it_happens(client):
    client.create("m")
    pages = client.StreamMatch(match="m", follow=True, viewer={"spectator": {}})
    assert next(pages).match.events == 0
    events = (event for page in pages for event in page.events)

    profile = {"per_type": [{"color": "BLACK", "piece": "KNIGHT", "hp_bonus": 2}]}
    client.append("m", {"seat": 1, "number": 1, "propose": {"profile": payload(profile)}})
    proposal = next(events)
    assert "KNIGHT" in proposal.propose.profile.json
    assert client.GetState(match="m").open_proposal.awaited_seats == [0]

    client.append("m", {"seat": 0, "number": 1, "approve": {"proposal": proposal.proposal}})
    assert next(events).approve.proposal == 1

    client.append("m", move(0, 2, "e4"))
    assert "swap_applied" in [effect.kind for effect in next(events).effects]

    client.append("m", resign(1, 2))
    assert [event.end.winners for event in events] == [[0]]  # And the stream ends.


def test_a_follower_of_effects_sees_a_relic_act(client):
    setup = {
        "party": [{"id": "ada", "max_hp": 1000, "hp": 700, "atk": 100}],
        "relics": {"safeguard_prism": 1},
        "battles": [{"foes": [{"id": "ogre", "max_hp": 5000, "atk": 250}]}],
    }
    pages = client.FollowEffects(filter={"kind": "relic_effect"})
    client.create("m", game="relics", setup=payload(setup))
    client.append("m", act(0, 1, {"start_battle": {}}), act(0, 2, {"step": {}}))
    client.append("m", act(0, 3, {"step": {}}))

    effect = next(found.effect for page in pages for found in page.effects)

    # The hit leaves ada under 60%, so the Prism gives a shield of 15% of 1000.
    assert (effect.source, effect.target, effect.value) == ("safeguard_prism", "ada", 150)
