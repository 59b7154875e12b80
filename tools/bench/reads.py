"""What reading and following a Lua game with a large state cost the server, against playing it."""

from collections.abc import Iterator
from functools import partial

import servers
from scripts import DECK
from works import Bench, Figures, Result

MOVES = 250


def reads(bench: Bench) -> Iterator[Result]:
    with servers.scoresheet(bench.program) as ours:
        bench.run("rules", "add", DECK, "--no-check", "--server", ours.target)

        def play(**readers: object) -> Figures:
            before = ours.processor_ms()
            moves = bench.load(ours.target, work="deck", to=MOVES, seconds=bench.seconds, **readers)
            return {"server_ms_a_move": (ours.processor_ms() - before) / moves["events"]}

        reading = bench.alternate(unread=play, read=partial(play, read_state=True))
        following = bench.alternate(
            one=partial(play, followers=1), two_hundred=partial(play, followers=200)
        )
    unread, read = (own["server_ms_a_move"] for own in reading.values())
    yield Result("the latest state of 10 KB, x an append", read / unread - 1, 2, True, reading)
    one, many = (own["server_ms_a_move"] for own in following.values())
    yield Result("a move with 200 followers, x with one", many / one, 5, True, following)
