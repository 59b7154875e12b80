"""The failover drill, on Patroni and etcd. `tools/run failover` runs it, in a minute or two."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
from cli import Cli
from client import Client, act
from harness import PROGRAM, ROOT

sys.path.append(str(ROOT / "tools/cluster"))
from cluster import SERVERS, Cluster  # noqa: E402

DANCE = ["Nf3", "Nf6", "Ng1", "Ng8"]
RETRIED = {grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.UNKNOWN, grpc.StatusCode.CANCELLED}


def connect(address):
    options = [("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 500)]
    return Client(grpc.insecure_channel(address, options=options))


def play(clients, match, receipts, stop):
    """Sends to the two servers by turns, and repeats a move until one takes it."""
    attempt = 0
    while not stop.is_set():
        turn = len(receipts)
        event = act(turn % 2, turn // 2 + 1, {"move": DANCE[turn % 4]})
        while len(receipts) == turn:
            attempt += 1
            try:
                receipts.append(clients[attempt % 2].append(match, event).receipt)
            except grpc.RpcError as error:
                if error.code() not in RETRIED:
                    raise
                time.sleep(0.1)


def test_killing_a_server_and_then_the_primary_loses_and_doubles_nothing():
    with Cluster(PROGRAM) as cluster, ThreadPoolExecutor(16) as pool:
        clients = [connect(cluster.at[server]) for server in SERVERS]
        acknowledged = {f"m{i}": [] for i in range(16)}
        stop = threading.Event()
        for match in acknowledged:
            clients[0].create(match)
        players = [pool.submit(play, clients, *entry, stop) for entry in acknowledged.items()]

        def await_play(after):
            start = time.monotonic()
            goals = {match: len(receipts) + 50 for match, receipts in acknowledged.items()}

            def has_gone_on():
                for player in players:
                    assert not player.done(), player.exception()
                return all(len(acknowledged[match]) >= goal for match, goal in goals.items())

            cluster.wait_for(f"play after {after}", has_gone_on)
            print(f"50 more moves in each match, {time.monotonic() - start:.1f} s after {after}")

        try:
            await_play("the start")
            cluster.kill(SERVERS[0])
            await_play("a server was killed")
            first_primary = cluster.primary()
            cluster.kill(first_primary)
            await_play("the primary was killed")
            assert cluster.primary() != first_primary
            cluster.start_server(SERVERS[0])
            cluster.start_node(first_primary)
            cluster.wait_for("the old primary to rejoin", cluster.is_whole)
            await_play("both came back")
        finally:
            stop.set()
        for player in players:
            player.result()

        for match, receipts in acknowledged.items():
            events = clients[0].events(match)
            assert [(e.sequence, e.at) for e in events] == [(r.events, r.at) for r in receipts]
        total = sum(map(len, acknowledged.values()))
        feed = [item for page in clients[1].StreamFeed() for item in page.items]
        assert sum(item.HasField("event") for item in feed) == total
        (verdict,) = Cli("--server", cluster.at[SERVERS[1]]).json("verify", "--all")
        assert (int(verdict["events"]), int(verdict["failed"])) == (total, 0)
        print(f"{total} events were acknowledged, and each is stored once")
