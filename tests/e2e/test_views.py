"""`views`: each event of a stream comes with the state after it."""

import json

from cli import Cli
from client import AUDITOR, act, payload, resign
from test_disclosure import CARDS, HANDS
from test_read_costs import SEAT, VIEWERS, cost, play, start, turn

# Its setup, its profile, its first effects and its state each take most of their limit.
HEAVY = """
return {
  name = "heavy", public_setup = true, profile = { a = "", b = "", c = "", d = "" },
  init = function(setup, ctx)
    for _ = 1, 900 do ctx.emit { kind = "k", text = ("e"):rep(900), visible_to = "all" } end
    return setup
  end,
  apply = function() end,
  view = function(state) return state end,
}
"""


def plain(view):
    return json.loads(view.json)


def test_each_view_is_what_get_state_gives_that_viewer(client):
    client.AddRuleset(source=(CARDS % "cards").encode(), no_check=True)
    client.create("m", "cards", setup=HANDS)
    client.append("m", act(0, 1, {"discard": "a"}), act(1, 1, {"discard": "b"}), resign(0, 2))
    seen = set()
    for viewer in VIEWERS:
        asked = {"match": "m", "viewer": viewer}
        states = [client.GetState(**asked, turn=n).state for n in (0, 1, 2, 2)]
        (page,) = client.StreamMatch(**asked, views=True)
        assert [page.start_view, *(event.view for event in page.events)] == states
        assert [event.view for event in client.ListEvents(**asked, views=True).events] == states[1:]
        (rest,) = client.StreamMatch(**asked, views=True, after=2)
        assert rest.start_view == states[2]
        seen.add(page.events[-1].view.json)
    assert len(seen) == len(VIEWERS)


def test_no_view_comes_unasked(client):
    start(client, {})
    play(client, 1, 2)
    client.ListEvents(match="m", viewer=SEAT, after=1, views=True)
    (page,) = client.StreamMatch(match="m", viewer=SEAT, after=1)
    assert not page.HasField("start_view")
    assert not page.events[0].HasField("view")


def follow(client):
    streams = [
        client.StreamMatch(match="m", viewer=v, follow=True, views=True) for v in VIEWERS * 5
    ]
    for stream in streams:
        assert plain(next(stream).start_view)["played"] == 0
    return streams


def test_followers_with_views_share_the_writers_fold(server, client):
    start(client, {})
    streams = follow(client)

    def round_of_moves():
        for number in range(1, 11):
            client.append("m", turn(number))
            for stream in streams:
                assert plain(next(stream).events[0].view)["played"] == number

    assert cost(server, round_of_moves)[0] == 0


def test_a_batch_costs_each_follower_at_most_one_fold_of_it(server, client):
    start(client, {})
    streams = follow(client)[: len(VIEWERS)]

    def one_batch():
        client.append("m", *map(turn, range(1, 31)))
        for stream in streams:
            played = []
            while len(played) < 30:
                played += [plain(event.view)["played"] for event in next(stream).events]
            assert played == list(range(1, 31))

    assert cost(server, one_batch)[0] <= 30 * len(VIEWERS)


def test_pages_of_large_views_fit_a_stock_client(client):
    client.AddRuleset(source=HEAVY.encode(), no_check=True)
    text = payload(dict.fromkeys("abcd", "x" * 245_000))
    client.create("m", "heavy", setup=text, profile=text)
    client.append("m", *map(turn, range(1, 6)))
    pages = list(client.StreamMatch(match="m", viewer=AUDITOR, views=True))
    assert [page.HasField("start_view") for page in pages[:3]] == [False, True, False]
    assert [event.sequence for page in pages for event in page.events] == [1, 2, 3, 4, 5]
    assert len(client.ListEvents(match="m", viewer=AUDITOR, views=True).events) == 1


def test_replay_prints_views(server, client):
    start(client, {})
    play(client, 1, 2)
    cli = Cli("--server", server.address)
    assert [line["view"]["played"] for line in cli.json("replay", "m", "--views")] == [1, 2]
    assert "view" not in cli.json("replay", "m")[0]
