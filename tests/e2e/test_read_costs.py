"""A read costs what its answer needs. The cost is counted in events folded again, never timed."""

import itertools
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, build_opener

import grpc
import pytest
from cli import Cli
from client import AUDITOR, Client, act, payload, refusal, resign, shuffle
from databases import Postgres, Stateless, make_key
from test_overload import resident_mib

SEAT = {"seat": 0}
VIEWERS = [SEAT, {"seat": 1}, {"spectator": {}}, AUDITOR]
GAME = """
local game = { name = "deck", public_setup = true }
function game.init(setup)
  local cards = {}
  for i = 1, setup.cards or 0 do
    cards["c" .. i] = { id = i, kind = "strike", cost = 1, power = 4 }
  end
  return { played = 0, cards = cards, work = setup.work or 0 }
end
function game.apply(state, seat, action, ctx)
  for _ = 1, state.work do end
  state.played = state.played + 1
  ctx.emit { kind = "tick", source = "clock", value = state.played, visible_to = "all" }
  if action.take then ctx.emit { kind = "gained", source = action.take, visible_to = { seat } } end
end
function game.view(state) return state end
function game.view_action(action) return action end
return game
"""
LARGE = {"cards": 200}  # 10 KB of state.
SLOW = {"work": 150_000}


def start(client, setup, match="m", **spec):
    client.AddRuleset(source=GAME.encode(), no_check=True)
    client.create(match, "deck", setup=payload(setup), **spec)


def turn(number, **action):
    return act((number - 1) % 2, (number + 1) // 2, action)


def play(client, first, last, match="m"):
    return [client.append(match, turn(number)) for number in range(first, last + 1)]


def played(state):
    return json.loads(state.state.json)["played"]


def counter(server, name):
    metrics = build_opener(ProxyHandler({})).open(f"{server.url}/metrics").read().decode()
    found = re.search(rf"^scoresheet_{name}_total (\S+)", metrics, re.MULTILINE)
    return int(float(found[1])) if found else 0


def cost(server, read, name="events_replayed"):
    """How many events `read` folds, and its result."""
    before = counter(server, name)
    result = read()
    return counter(server, name) - before, result


@pytest.mark.parametrize("setup", [{}, LARGE])
def test_the_latest_state_the_last_event_and_a_retry_come_from_memory(server, client, setup):
    start(client, setup)
    receipts = play(client, 1, 31)

    for asked in [{}, {"turn": 31}]:
        folds, state = cost(server, lambda at=asked: client.GetState(match="m", viewer=SEAT, **at))
        assert (folds, played(state)) == (0, 31)
    for expected in [1, 0]:  # Its effects are made once.
        folds, page = cost(server, lambda: client.ListEvents(match="m", viewer=SEAT, after=30))
        assert (folds, page.events[0].effects[0].value) == (expected, 31)
    for number in [31, 30]:
        folds, again = cost(server, lambda number=number: client.append("m", turn(number)))
        assert (folds, again.duplicate, again.receipt) == (0, True, receipts[number - 1].receipt)


def test_a_read_that_names_no_viewer_looks_for_secrets_only_in_new_events(server, client):
    start(client, {})
    play(client, 1, 30)
    client.GetState(match="m")
    play(client, 31, 31)
    assert cost(server, lambda: played(client.GetState(match="m"))) == (1, 31)

    client.append("m", turn(32, take="dagger"))
    refusal("INVALID_ARGUMENT", "INVALID_REQUEST", lambda: client.GetState(match="m"))


def test_the_state_of_a_turn_leaves_out_the_events_after_its_action(client):
    start(client, {})
    play(client, 1, 3)
    client.append("m", resign(1, 2))
    assert client.GetState(match="m", viewer=SEAT).HasField("outcome")
    assert not client.GetState(match="m", viewer=SEAT, turn=3).HasField("outcome")


def test_a_refused_batch_leaves_nothing_in_memory(client):
    start(client, {})
    play(client, 1, 2)
    refusal("FAILED_PRECONDITION", "NUMBER_GAP", lambda: client.append("m", turn(3), turn(8)))
    assert played(client.GetState(match="m", viewer=SEAT)) == 2


def test_memory_gives_way_to_what_another_server_did(tmp_path):
    with Postgres() as database:
        url, key = database.new_database(), make_key(tmp_path)
        with Stateless(tmp_path / "1", url, key) as one, Stateless(tmp_path / "2", url, key) as two:
            start(one.client, {}, players=["ann", "bo"])
            play(one.client, 1, 20)
            for number in range(21, 25):
                play(two.client, number, number)
                read = cost(one, lambda: played(one.client.GetState(match="m", viewer=SEAT)))
                assert read == (1, number)

            two.client.append("m", resign(0, 13))
            assert one.client.GetState(match="m", viewer=SEAT).HasField("outcome")
            time.sleep(1.1)
            two.cli("prune", "--older-than", "1s", "--yes")
            refusal(
                "NOT_FOUND", "MATCH_PRUNED", lambda: one.client.GetState(match="m", viewer=SEAT)
            )


def test_followers_share_the_writers_fold_and_each_sees_only_its_own(server, client):
    start(client, {})
    streams = [client.StreamMatch(match="m", viewer=v, follow=True) for v in VIEWERS * 5]
    for stream in streams:
        next(stream)

    def round_of_moves():
        for number in range(1, 11):
            client.append("m", turn(number, take="dagger"))
            for viewer, stream in zip(VIEWERS * 5, streams, strict=True):
                (event,) = next(stream).events
                sees_dagger = viewer in (AUDITOR, {"seat": event.seat})
                assert [effect.source for effect in event.effects] == ["clock"] + [
                    "dagger"
                ] * sees_dagger
                assert (event.sequence, bool(event.digest)) == (number, viewer == AUDITOR)

    assert cost(server, round_of_moves)[0] == 0
    client.append("m", resign(0, 6))
    for stream in streams:
        (last,) = stream
        assert last.match.finished


def test_long_polls_share_one_fold(server, client):
    client.create("m")
    client.append("m", *shuffle(0, 100))
    client.ListEvents(match="m", after=99)

    def poll(viewer):
        return client.ListEvents(match="m", viewer=viewer, after=100, wait_ms=50_000)

    def one_move():
        with ThreadPoolExecutor(20) as pool:
            pages = pool.map(poll, VIEWERS * 5)
            client.append("m", *shuffle(100, 101))
            return {page.events[0].sequence for page in pages}

    assert cost(server, one_move) == (1, {101})


def test_a_shared_event_is_shown_to_each_viewer_as_if_it_read_alone(client):
    secretive = GAME.replace("view(state) return state", "view(_, seat) return { seat = seat }")
    secretive = secretive.replace("view_action(action) return action", "view_action() return nil")
    client.AddRuleset(source=secretive.encode(), no_check=True)
    client.create("m", "deck")
    client.append("m", *[turn(number, take="dagger") for number in range(1, 4)])
    options = [{}, {"bare": True}, {"drawings": True}, {"form": "PAYLOAD_FORM_PROTO"}]
    for viewer, asked in itertools.product([AUDITOR, *VIEWERS], options):
        alone = client.events("m", viewer=viewer, **asked)  # From the start, nothing is shared.
        assert client.events("m", viewer=viewer, after=1, **asked) == alone[1:]
        assert ("dagger" in str(alone[1])) == (viewer in (AUDITOR, {"seat": 1}))


@pytest.mark.parametrize("setup", [LARGE, SLOW])
def test_snapshots_are_closer_where_folding_is_costly(server, client, setup):
    start(client, setup)
    client.append("m", *map(turn, range(1, 81)))
    server.restart()
    client = Client(server.channel)
    for number in [31, 63, 79]:
        folds, state = cost(
            server, lambda n=number: client.GetState(match="m", viewer=SEAT, turn=n)
        )
        assert played(state) == number
        assert folds < 16
    Cli("--server", server.address)("verify", "m")


def test_the_first_read_of_a_costly_import_leaves_snapshots_for_the_next(server, client):
    client.AddRuleset(source=GAME.encode(), no_check=True)
    moves = [{"seat": number % 2, "action": {}} for number in range(80)]
    lines = [{"game": "deck", "match": "m", "setup": SLOW}, *moves]
    cli = Cli("--server", server.address)
    cli("import", "-", input="".join(json.dumps(line) + "\n" for line in lines))
    for expected in [70, 6]:
        assert cost(server, lambda: client.GetState(match="m", viewer=SEAT, turn=70))[0] == expected
        client.create(f"sync{expected}")  # By its sync, what the read wrote is stored too.
    cli("verify", "m")


def test_explain_starts_near_its_turn_and_knows_what_came_before(server, client):
    start(client, {})
    taken = {1: "dagger", 2: "shield", 700: "ring"}
    client.append(
        "m", *[turn(n, **({"take": taken[n]} if n in taken else {})) for n in range(1, 901)]
    )

    def idle(viewer, number):
        return [
            relic.source for relic in client.ExplainTurn(match="m", viewer=viewer, turn=number).idle
        ]

    held = [["dagger"], ["ring", "shield"], [], ["dagger", "ring", "shield"]]
    assert [idle(viewer, 900) for viewer in VIEWERS] == held
    client.append("m", turn(901))  # By its sync, what those reads wrote is stored too.
    server.restart()
    client = Client(server.channel)
    tail = 901 - 768  # Only the end tells whether a turn was taken back.
    for viewer, relics in zip(VIEWERS, held, strict=True):
        assert cost(server, lambda viewer=viewer: idle(viewer, 770)) == (2 + tail, relics)
    assert cost(server, lambda: idle(AUDITOR, 513)) == (1 + tail, ["dagger", "shield"])


def test_following_the_effects_of_one_match_reads_no_other(client):
    start(client, {}, "other")
    asked = {"filter": {"match": "m"}, "viewer": AUDITOR}
    stream = client.FollowEffects(**asked)  # It waits for the match to be created.
    play(client, 1, 3, "other")
    client.create("m", "deck")
    assert not next(stream).effects
    for number in [1, 2]:
        play(client, number + 3, number + 3, "other")
        play(client, number, number)
        page = next(stream)  # A walk of the feed would also give a page for the other's move.
        assert [found.effect.value for found in page.effects] == [number]
    stream.cancel()

    play(client, 3, 4)
    resumed = client.FollowEffects(**asked, cursor=page.cursor)
    assert [found.sequence for found in next(resumed).effects] == [3, 4]
    resumed.cancel()
    other = {**asked, "filter": {"match": "other"}, "cursor": page.cursor}
    refusal("INVALID_ARGUMENT", "INVALID_CURSOR", lambda: next(client.FollowEffects(**other)))


def test_a_follower_of_one_match_misses_it_only_if_it_was_pruned_unread(server, client):
    start(client, {})
    play(client, 1, 2)
    asked = {"filter": {"match": "m"}, "viewer": AUDITOR}
    stream = client.FollowEffects(**asked)
    early = next(stream).cursor
    client.append("m", resign(0, 2))
    late = next(stream).cursor
    time.sleep(1.1)
    Cli("--server", server.address)("prune", "--older-than", "1s", "--yes")
    assert next(client.FollowEffects(**asked, cursor=early)).missed_matches == ["m"]
    quiet = client.FollowEffects(**asked, cursor=late)
    time.sleep(0.2)
    server.stop()
    for done in [stream, quiet]:
        with pytest.raises(grpc.RpcError):
            next(done)


def large_script(number):
    return f"""local words = {{}}
      for i = 1, 50 do words[i] = string.rep("x", 100000) .. i end
      return {{ name = "large", summary = "take {number}", profile = {{ take = {number} }},
        init = function() return {{}} end,
        apply = function(state) state.n = #words end }}""".encode()


def test_listing_rules_loads_no_script(server, client):
    added = [client.AddRuleset(source=large_script(n), no_check=True).ruleset for n in range(3)]
    server.restart()
    client = Client(server.channel)
    loads, listed = cost(server, client.ListRulesets, "scripts_loaded")
    assert (loads, [one for one in listed.rulesets if one.name == "large"]) == (0, added)
    assert (added[2].summary, added[2].default_profile.json) == ("take 2", '{"take":2}')
    refusal("NOT_FOUND", "UNKNOWN_GAME", lambda: client.create("m", "misspelt"))
    client.create("m", "large")
    assert counter(server, "scripts_loaded") == 1


def test_scripts_that_are_not_in_use_give_up_their_memory(server, client):
    def play_versions(numbers):
        for number in numbers:
            client.AddRuleset(source=large_script(number), no_check=True)
            client.create(f"m{number}", "large")
        return resident_mib(server)

    full = play_versions(range(15))
    assert play_versions(range(15, 45)) - full < 100  # Each takes over 10 MiB.
    assert client.append("m0", turn(1)).receipt.turn == 1
