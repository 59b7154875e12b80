"""Two live matches that differ only in secrets look the same to whoever may not know them.

Each lives under the same id on a server of its own, so that even lists and feeds can be compared.
"""

import json

import grpc
import pytest
from client import Client, act, payload
from google.protobuf.json_format import MessageToDict
from harness import Server

SEAT_0, SPECTATOR, AUDITOR = {"seat": 0}, {"spectator": {}}, {"auditor": {}}

# Times, salted hashes and a store's own cursors differ between any two matches.
INCIDENTAL = {"at", "created_at", "seed_commitment", "chain_hash", "cursor", "next_cursor"}

JSON, PROTO = "PAYLOAD_FORM_JSON", "PAYLOAD_FORM_PROTO"

# Reads in which an auditor does see the difference, which shows that the comparison can fail.
TELLING_READS = [("state", None, JSON), ("events", PROTO), ("stream", JSON)]


@pytest.fixture
def twins(client, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("twin")) as twin:
        yield [client, Client(twin.channel)]


def essence(value):
    if isinstance(value, dict):
        return {key: essence(item) for key, item in value.items() if key not in INCIDENTAL}
    return [essence(item) for item in value] if isinstance(value, list) else value


def result_of(call, *arguments, **fields):
    """A call's reply, pages or failure, less what is incidental."""
    try:
        reply = call(*arguments, **fields)
        pages = list(reply) if isinstance(reply, grpc.Call) else [reply]
    except grpc.RpcError as failure:
        return failure.code(), failure.details(), tuple(failure.trailing_metadata())
    return [essence(MessageToDict(page, preserving_proto_field_name=True)) for page in pages]


def everything_seen(client, viewer):
    turns = client.GetMatch(match="m", viewer=SPECTATOR).match.turns
    seen = {
        "matches": result_of(client.ListMatches, viewer=viewer),
        "effects": result_of(client.ListEffects, filter={"match": "m"}, viewer=viewer),
        "all effects": result_of(client.ListEffects, viewer=viewer),
        "inspect": result_of(client.Inspect, match="m", subject="a1", viewer=viewer),
    }
    if viewer != AUDITOR:  # For whom it would never end.
        seen["followed effects"] = result_of(client.FollowEffects, viewer=viewer)
    for form in [JSON, PROTO]:
        common = {"viewer": viewer, "form": form}
        seen["feed", form] = result_of(client.StreamFeed, **common)
        seen["match", form] = result_of(client.GetMatch, match="m", **common)
        seen["events", form] = result_of(client.ListEvents, match="m", **common)
        seen["stream", form] = result_of(client.StreamMatch, match="m", drawings=True, **common)
        for turn in [None, *range(turns + 2)]:
            seen["state", turn, form] = result_of(
                client.GetState, match="m", turn=turn, legal_actions=True, drawing=True, **common
            )
    return seen


def check_indistinguishable(twins):
    for viewer in [SEAT_0, SPECTATOR]:
        one, other = (everything_seen(twin, viewer) for twin in twins)
        assert one == other
        assert all(isinstance(one[read], list) for read in TELLING_READS)  # Not alike in failing.
    one, other = (everything_seen(twin, AUDITOR) for twin in twins)
    assert all(one[read] != other[read] for read in TELLING_READS)


def send(twin, seat, action):
    number = twin.GetState(match="m", viewer=SPECTATOR).next_numbers[seat]
    return result_of(twin.append, "m", act(seat, number, action))


def send_to_both(twins, seat, action):
    """Checks that both answer alike, and returns whether they took it."""
    one, other = (send(twin, seat, action) for twin in twins)
    assert one == other
    return isinstance(one, list)


def legal_actions(client, seat):
    state = client.GetState(match="m", viewer={"seat": seat}, legal_actions=True)
    return [json.loads(legal.action.json) for legal in state.legal_actions]


def test_a_runes_player_learns_nothing_of_closed_tiles(twins):
    # A wall of monsters keeps the flood from the bottom row, where the boards differ.
    boards = [["....", "....", "1111", "....", last] for last in ["2...", "...3"]]
    one, other = (
        result_of(twin.create, "m", "runes", seed=board[-1], setup=payload({"boards": [board]}))
        for twin, board in zip(twins, boards, strict=True)
    )
    assert one == other

    for verb, row, col, taken in [
        ("reveal", 0, 0, True),
        ("reveal", 2, 1, True),  # A monster in both.
        ("flag", 4, 0, True),  # A monster in one.
        ("reveal", 4, 0, False),  # It is flagged.
        ("reveal", 0, 0, False),  # It is open.
        ("reveal", 9, 9, False),
    ]:
        assert send_to_both(twins, 0, {verb: {"row": row, "col": col}}) == taken
    check_indistinguishable(twins)


def test_a_constructs_player_learns_nothing_of_the_opponents_choice(twins):
    team = {"constructs": [{"wears": ["attack", "stun"]}] * 3}
    for twin in twins:
        twin.create("m", "constructs", seed="the same", setup=payload({"teams": [team, team]}))
    for seat in [0, 1]:
        assert send_to_both(twins, seat, {"ready": {}})

    # Seat 1 makes all three of its choices, and each differs between the matches.
    for _ in range(3):
        for twin, pick in zip(twins, [0, -1], strict=True):
            assert isinstance(send(twin, 1, legal_actions(twin, 1)[pick]), list)

    own = legal_actions(twins[0], 0)[0]
    assert send_to_both(twins, 0, own)
    assert not send_to_both(twins, 0, own)
    assert not send_to_both(twins, 0, {"cast": {"construct": 3, "skill": "attack", "target": 0}})
    check_indistinguishable(twins)
