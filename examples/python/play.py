"""play.py HOST:PORT MATCH plays Plunder, and checks the server's dice and views against its own.

The server needs the game first: scoresheet rules add examples/lua/plunder.lua
"""

import os
import sys

from dice import Stream
from scoresheet import Client, ScoresheetError
from scoresheet.v1.determinism_service_pb2 import FindDesyncRequest


def play(client: Client, match: str) -> None:
    """Takes the first legal action, and reports the hash of each seat's view at every turn."""
    seats = [client.join(match, seat) for seat in range(4)]
    while True:
        states = [seat.state(legal_actions=True, as_played=True) for seat in seats]
        for seat, state in zip(seats, states, strict=True):
            seat.report(state.turn, state.view)
        legal = [action for state in states for action in state.legal_actions]
        if not legal:
            return
        seats[legal[0].seat].act(legal[0].action)


def roll_again(client: Client, match: str, seed: bytes) -> list[tuple[int, int]]:
    """Each roll of the match: what the server rolled, and what the seed gives."""
    die = Stream(seed, "die")
    effects = (each for update in client.watch(match, from_start=True) for each in update.effects)
    rolls = (effect for effect in effects if effect.kind == "roll")
    return [(roll.value, die.between(1, roll.details[0].number)) for roll in rolls]


def main(address: str, match: str) -> int:
    tls = address.rpartition(":")[0] not in ("127.0.0.1", "[::1]", "localhost")
    with Client(address, os.environ.get("SCORESHEET_TOKEN", ""), tls=tls) as client:
        client.create("plunder", match=match, reveal=True)
        play(client, match)
        rolls = roll_again(client, match, client.match(match).raw_seed)  # Revealed by the end.
        views = client.call(FindDesyncRequest(match=match), retry=True)
    wrong_rolls = sum(theirs != ours for theirs, ours in rolls)
    print(f"{len(rolls)} rolls checked, {wrong_rolls} wrong")
    print(f"{views.compared} view hashes checked, {len(views.desyncs)} wrong")
    return 0 if rolls and views.compared and not wrong_rolls and not views.desyncs else 1


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        sys.exit(main(sys.argv[1], sys.argv[2]))
    except ScoresheetError as failure:
        sys.exit(f"{failure.code.name}: {failure}")
