"""Clients that do not read, or that vanish, cost the server little and hold up nobody."""

import re
import time
from pathlib import Path

from client import AUDITOR, Client, act, refusal
from harness import PATIENCE_S, Server

MATCH_MIB = 8
# A small window that does not grow, so that what is unread stays with the server.
NARROW = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 16384)]


def resident_mib(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) // 1024


def test_readers_that_stall_and_drop_are_not_buffered_for(server, client):
    client.create("m", "log-only")
    action = {"data": "x" * 64_000}
    for batch in range(MATCH_MIB):
        client.append("m", *[act(0, 16 * batch + i + 1, action) for i in range(16)])
    before = resident_mib(server)

    readers = 16
    whole = {"viewer": AUDITOR, "form": "PAYLOAD_FORM_PROTO", "bare": True}
    with server.connect(*NARROW) as channel:
        streams = [Client(channel).StreamMatch(match="m", **whole) for _ in range(readers)]
        for stream in streams:
            next(stream)
        # In the time that this reader takes, the server could have read it all for the others.
        assert len(client.events("m", **whole)) == 16 * MATCH_MIB
        assert resident_mib(server) - before < readers * MATCH_MIB * 3 / 4
    assert server.stop() == 0  # Which waits until their streams are gone.


def test_a_writer_that_never_reads_its_answers_is_pushed_back(server, client):
    client.create("m", "log-only")
    total = 2_000
    # Each refusal is far longer than the append that earns it.
    refused = [{"match": "?"}] * 100
    requests = (
        {"appends": [{"match": "m", "events": [act(0, n + 1, {})]}, *refused]} for n in range(total)
    )
    with server.connect(*NARROW) as channel:
        answers = Client(channel).AppendStream(requests)
        stored, deadline = 0, time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            before, stored = stored, len(client.events("m", viewer=AUDITOR))
            if 0 < stored == before:
                break
            time.sleep(0.5)
        assert 0 < stored < total / 2

        for _ in range(stored + 1):  # Reading makes room again.
            assert next(answers).results[0].HasField("stored")


def test_a_server_with_little_room_refuses_a_stream_and_still_takes_every_move(tmp_path):
    with Server(tmp_path, "--max-streams", "1", "--cached-matches", "1") as server:
        client = Client(server.channel)
        for match in "ab":
            client.create(match, "log-only")
        follower = client.StreamMatch(match="a", viewer=AUDITOR, follow=True)
        next(follower)
        refusal("RESOURCE_EXHAUSTED", "OVERLOADED", lambda: client.events("b", viewer=AUDITOR))

        for number in (1, 2):
            for match in "ab":
                assert client.append(match, act(0, number, {})).receipt.events == number
