"""The failover drill, on Patroni and etcd. `tools/run failover [SEED]` runs it.

The seed fixes the order of the faults, their victims and their timing.
"""

import os
import random
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import grpc
from cli import Cli
from client import Client, shuffle
from databases import sql
from harness import PROGRAM, ROOT
from link import Link

sys.path.append(str(ROOT / "tools/cluster"))
from cluster import NODES, SERVERS, Cluster  # noqa: E402

SEED = int(os.environ.get("SCORESHEET_SEED", "1"))
MATCHES = 8
TAKEOVER_S = 15  # From one server's fault to another's next write.
RETRIED = {"UNAVAILABLE", "UNKNOWN", "CANCELLED", "DEADLINE_EXCEEDED"}


class Impatient(grpc.UnaryUnaryClientInterceptor):
    """A frozen server never answers."""

    def intercept_unary_unary(self, go_on, details, request):
        return go_on(details._replace(timeout=10), request)


def connect(address):
    options = [("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 500)]
    return Client(grpc.intercept_channel(grpc.insecure_channel(address, options), Impatient()))


def attempt(call, *arguments, **fields):
    """The reply, or None for a failure that a client should retry."""
    try:
        return call(*arguments, **fields)
    except grpc.RpcError as error:
        if error.code().name not in RETRIED:
            raise
    return None


class Drill:
    """Play goes on through both servers while the faults come one by one."""

    def __init__(self, cluster, links, pool):
        self.cluster, self.links, self.pool = cluster, links, pool
        self.random = random.Random(SEED)
        self.clients = {server: connect(cluster.at[server]) for server in SERVERS}
        self.receipts = {f"m{i}": [] for i in range(MATCHES)}
        self.created = []
        self.stop = threading.Event()
        for match in self.receipts:
            self.clients[SERVERS[0]].create(match)
        self.players = [pool.submit(self._play, match) for match in self.receipts]

    def kill_a_server(self):
        victim, other = self.random.sample(SERVERS, 2)
        self.cluster.kill(victim)
        self._await_takeover(other)
        self.cluster.start_server(victim)

    def freeze_a_server(self):
        victim, other = self.random.sample(SERVERS, 2)
        with self._frozen(victim):
            self._await_takeover(other)
            time.sleep(self.random.uniform(0, 8))

    def cut_a_server_off_in_mid_write(self):
        victim, other = self.random.sample(SERVERS, 2)
        links = self.links[victim]
        to_primary = links[self.cluster.primary()]
        to_primary.cut_at(b"zebedee")
        while not to_primary.is_cut():
            call = self.pool.submit(attempt, self._create, victim, players=["zebedee", "bo"])
            self.cluster.wait_for("the cut", lambda c=call: to_primary.is_cut() or c.done())
        for link in links.values():
            link.cut()
        self._await_takeover(other)
        time.sleep(self.random.uniform(0, 8))
        for link in links.values():
            link.mend()

    def kill_the_primary(self):
        victim = self.cluster.primary()
        self.cluster.kill(victim)
        self.await_play()
        self.cluster.start_node(victim)

    def freeze_the_primary_until_another_takes_over(self):
        with self._frozen(self.cluster.primary()):
            self.await_play()

    def kill_the_standby(self):
        victim = self.cluster.member("sync_standby")
        self.cluster.kill(victim)
        self.await_play()
        self.cluster.start_node(victim)

    def freeze_a_node_briefly(self):
        with self._frozen(self.cluster.member(self.random.choice(["leader", "sync_standby"]))):
            time.sleep(self.random.uniform(1, 10))

    def cancel_commits_and_fail_over_to_a_standby_that_lacks_them(self):
        primary, standby = self.cluster.primary(), self.cluster.member("sync_standby")
        url = f"postgres://postgres:{self.cluster.password}@{self.cluster.at[primary]}/postgres"
        self.cluster.send_signal(standby, signal.SIGSTOP)
        cancelled = 0
        for _ in range(8):
            time.sleep(self.random.uniform(0.1, 0.5))
            how = self.random.choice(["pg_cancel_backend", "pg_terminate_backend"])
            waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
            cancelled += int(sql(url, f"SELECT count({how}(pid)) {waiting}"))
        assert cancelled > 0
        for node in (primary, standby):
            self.cluster.kill(node)
        self.cluster.start_node(standby)
        self.cluster.wait_for("the failover", lambda: self.cluster.primary() == standby)
        self.cluster.start_node(primary)

    def await_play(self):
        goals = {match: len(receipts) + 5 for match, receipts in self.receipts.items()}

        def has_gone_on():
            for player in self.players:
                if player.done():
                    player.result()
            return all(len(self.receipts[match]) >= goal for match, goal in goals.items())

        self.cluster.wait_for("play", has_gone_on)

    def check_the_log(self):
        one, two = self.clients.values()
        for match, receipts in self.receipts.items():
            events = one.events(match)
            assert [(e.sequence, e.at) for e in events] == [(r.events, r.at) for r in receipts]
        for match in self.created:
            two.GetMatch(match=match)
        total = sum(map(len, self.receipts.values()))
        feed = [item for page in two.StreamFeed() for item in page.items]
        assert sum(item.HasField("event") for item in feed) == total
        (verdict,) = Cli("--server", self.cluster.at[SERVERS[1]]).json("verify", "--all")
        assert (int(verdict["events"]), int(verdict["failed"])) == (total, 0)
        print(f"{total} events were acknowledged, and each is stored once")

    def _play(self, match):
        """Repeats each move until a server takes it. Any server must then show it."""
        receipts = self.receipts[match]
        dice = random.Random(f"{SEED} {match}")
        clients = list(self.clients.values())
        while not self.stop.is_set():
            (event,) = shuffle(len(receipts), len(receipts) + 1)
            while not (reply := attempt(dice.choice(clients).append, match, event)):
                assert self.cluster.processes, "the cluster has stopped"
                time.sleep(0.1)
            receipts.append(reply.receipt)
            if dice.random() < 0.2 and (
                read := attempt(dice.choice(clients).GetMatch, match=match)
            ):
                assert read.match.events == len(receipts)
            time.sleep(dice.uniform(0, 0.2))

    def _create(self, server, **spec):
        match = f"extra-{time.monotonic_ns()}"
        self.clients[server].create(match, **spec)
        self.created.append(match)
        return match

    def _await_takeover(self, server):
        start = time.monotonic()
        self.cluster.wait_for(f"a write through {server}", lambda: attempt(self._create, server))
        took = time.monotonic() - start
        print(f"  {server} wrote after {took:.1f} s")
        assert took < TAKEOVER_S

    @contextmanager
    def _frozen(self, name):
        self.cluster.send_signal(name, signal.SIGSTOP)
        yield
        self.cluster.send_signal(name, signal.SIGCONT)


FAULTS = [
    Drill.kill_a_server,
    Drill.freeze_a_server,
    Drill.cut_a_server_off_in_mid_write,
    Drill.kill_the_primary,
    Drill.freeze_the_primary_until_another_takes_over,
    Drill.kill_the_standby,
    Drill.freeze_a_node_briefly,
    Drill.cancel_commits_and_fail_over_to_a_standby_that_lacks_them,
]


def test_no_fault_loses_a_receipt():
    cluster = Cluster(PROGRAM)
    with ThreadPoolExecutor(2 * MATCHES) as pool, ExitStack() as stack:
        links = {s: {n: stack.enter_context(Link(cluster.at[n])) for n in NODES} for s in SERVERS}
        for server in SERVERS:
            hosts = ",".join(link.address for link in links[server].values())
            cluster.urls[server] = f"postgres://scoresheet@{hosts}/scoresheet"
        stack.enter_context(cluster)
        drill = Drill(cluster, links, pool)
        stack.callback(drill.stop.set)
        print(f"seed {SEED}")
        for fault in drill.random.sample(FAULTS, len(FAULTS)):
            drill.await_play()
            time.sleep(drill.random.uniform(0, 1))
            print(fault.__name__.replace("_", " "), flush=True)
            start = time.monotonic()
            fault(drill)
            drill.await_play()
            print(f"  every match had gone on after {time.monotonic() - start:.1f} s", flush=True)
            cluster.wait_for("the cluster to heal", cluster.is_whole)
        drill.stop.set()
        for player in drill.players:
            player.result()
        drill.check_the_log()
