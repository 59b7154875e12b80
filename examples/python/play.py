"""play.py HOST:PORT MATCH plays Plunder, and checks the server's dice and views against its own.

The server needs the game first: scoresheet rules add examples/lua/plunder.lua
"""

import json
import os
import sys
from collections.abc import Iterable

import grpc
from dice import Stream
from match_client import MatchClient
from scoresheet.v1.event_pb2 import Event
from scoresheet.v1.match_pb2 import MatchSpec
from view_hash import view_hash

SEATS = range(4)


def play(match: MatchClient) -> None:
    """Takes the first legal action, and reports the hash of each seat's view at every turn."""
    while True:
        states = [match.state(seat) for seat in SEATS]
        for seat, state in enumerate(states):
            match.report(seat, state.turn, view_hash(json.loads(state.state.json)))
        legal = [action for state in states for action in state.legal_actions]
        if not legal:
            return
        match.act(legal[0].seat, json.loads(legal[0].action.json))


def roll_again(events: Iterable[Event], seed: bytes) -> list[tuple[int, int]]:
    """Each roll of the match: what the server rolled, and what the seed gives."""
    die = Stream(seed, "die")
    rolls = (effect for event in events for effect in event.effects if effect.kind == "roll")
    return [(roll.value, die.between(1, roll.details[0].number)) for roll in rolls]


def connect(address: str) -> grpc.Channel:
    """A token must not cross the network unencrypted, so any other machine is reached over TLS."""
    if address.rpartition(":")[0] in ("127.0.0.1", "[::1]", "localhost"):
        return grpc.insecure_channel(address)
    return grpc.secure_channel(address, grpc.ssl_channel_credentials())


def main(address: str, match_id: str) -> int:
    with connect(address) as channel:
        spec = MatchSpec(match=match_id, game="plunder", reveal=True)
        match = MatchClient(channel, spec, os.environ.get("SCORESHEET_TOKEN", ""))
        play(match)
        rolls = roll_again(match.events(), match.header().raw_seed)  # Revealed by the end.
        views = match.find_desync()
    wrong_rolls = sum(theirs != ours for theirs, ours in rolls)
    print(f"{len(rolls)} rolls checked, {wrong_rolls} wrong")
    print(f"{views.compared} view hashes checked, {len(views.desyncs)} wrong")
    return 0 if rolls and views.compared and not wrong_rolls and not views.desyncs else 1


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        sys.exit(main(sys.argv[1], sys.argv[2]))
    except grpc.RpcError as refusal:
        sys.exit(f"{refusal.code().name}: {refusal.details()}")
