"""No reply rests on a commit that PostgreSQL could lose in a crash or a failover."""

import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from cli import run
from client import code_of, move, refusal
from databases import Postgres, Stateless, make_key, sql, wait_until

WAITING = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
WRITES_EVENTS = "pid IN (SELECT pid FROM pg_locks WHERE relation = 'scoresheet.feed'::regclass)"


@pytest.fixture
def primary():
    with Postgres() as running:
        yield running


@pytest.fixture
def key(tmp_path):
    return make_key(tmp_path)


def append_until_it_waits_for_the_standby(pool, server, primary):
    call = pool.submit(server.client.append, "m", move(0, 1, "e4"))

    def it_waits():
        # A server's probe of the store may have come first, and hold the lock.
        sql(primary.url(), f"SELECT pg_cancel_backend(pid) {WAITING} AND NOT ({WRITES_EVENTS})")
        return sql(primary.url(), f"SELECT count(*) {WAITING} AND {WRITES_EVENTS}") == "1"

    wait_until(it_waits)
    return call


@pytest.mark.parametrize("interrupt", ["pg_cancel_backend", "pg_terminate_backend"])
def test_a_commit_that_the_standby_lacks_is_shown_to_nobody(primary, key, tmp_path, interrupt):
    url = primary.url()
    primary.set("synchronous_standby_names", "*")
    with (
        ThreadPoolExecutor() as pool,
        Postgres(primary) as standby,
        Stateless(tmp_path / "a", url, key) as one,
        Stateless(tmp_path / "b", url, key) as two,
    ):
        one.client.create("m")
        for server in (one, two):  # So that each has sessions open.
            list(pool.map(lambda _, s=server: s.client.GetMatch(match="m"), range(50)))
        standby.crash()
        first = append_until_it_waits_for_the_standby(pool, one, primary)
        sql(url, f"SELECT {interrupt}(pid) {WAITING}")
        refusal("UNAVAILABLE", "OUTCOME_UNKNOWN", first.result)

        calls = [pool.submit(s.client.append, "m", move(0, 1, "e4")) for s in (one, two)]
        calls.append(pool.submit(two.client.events, "m"))
        calls.append(pool.submit(lambda: list(two.client.StreamFeed())))
        assert [call.exception().code() for call in calls] == [grpc.StatusCode.UNAVAILABLE] * 4

        with Postgres(primary):
            for server in (one, two):
                wait_until(lambda s=server: code_of(s.client.events, "m") == "OK")
                assert server.client.append("m", move(0, 1, "e4")).duplicate
            assert len(two.client.events("m")) == 1


@pytest.mark.parametrize(
    ("setting", "hosts", "cause"),
    [
        ("fsync", 1, "fsync is off"),
        ("full_page_writes", 1, "full_page_writes is off"),
        (None, 2, "no synchronous standby"),
    ],
)
def test_a_database_that_could_lose_writes_needs_a_flag(
    primary, key, tmp_path, setting, hosts, cause
):
    if setting:
        primary.set(setting, "off")
    url = primary.url("postgres", *[primary] * (hosts - 1))
    run("import", "-", "--data", tmp_path / "old", input='{"game":"chess","match":"m"}\n')
    migrate = ["migrate", "--data", tmp_path / "old", "--store", url]
    serve = ["serve", "--store", url, "--signing-key", key, "--listen", "127.0.0.1:0"]
    for command in (migrate, serve):
        said = run(*command, status=2).stderr
        assert (cause in said, "--allow-data-loss" in said) == (True, True), said

    run(*migrate, "--allow-data-loss")
    with Stateless(tmp_path / "new", url, key, "--allow-data-loss") as server:
        server.client.append("m", move(0, 1, "e4"))


@pytest.mark.parametrize("hosts", [1, 2])
def test_dropping_the_standby_acknowledges_nothing(primary, key, tmp_path, hosts):
    primary.set("synchronous_standby_names", "*")
    with (
        ThreadPoolExecutor() as pool,
        Postgres(primary) as standby,
        Stateless(tmp_path / "a", primary.url("postgres", *[standby] * (hosts - 1)), key) as server,
    ):
        server.client.create("m")
        standby.crash()
        first = append_until_it_waits_for_the_standby(pool, server, primary)
        primary.set("synchronous_standby_names", "")  # PostgreSQL lets the commit go, silently.
        error = refusal("UNAVAILABLE", "OUTCOME_UNKNOWN", first.result)
        assert "no synchronous standby" in error.message
        with pytest.raises(grpc.RpcError, match="no synchronous standby"):
            server.client.append("m", move(0, 1, "e4"))

        primary.set("synchronous_standby_names", "*")
        with Postgres(primary):
            wait_until(lambda: code_of(server.client.events, "m") == "OK")
            assert server.client.append("m", move(0, 1, "e4")).duplicate


def test_a_standby_that_is_not_synchronous_needs_a_flag_even_behind_one_address(
    primary, key, tmp_path
):
    sql(primary.url(), "CREATE ROLE plain LOGIN; GRANT CREATE ON DATABASE postgres TO plain")
    url = primary.url().replace("scoresheet@", "plain@")
    with Stateless(tmp_path / "running", url, key) as running, Postgres(primary):
        wait_until(lambda: code_of(running.client.create, "early") == "UNAVAILABLE")
        serve = ["serve", "--store", url, "--signing-key", key, "--listen", "127.0.0.1:0"]
        assert "no synchronous standby" in run(*serve, status=2).stderr
        with Stateless(tmp_path / "a", url, key, "--allow-data-loss") as server:
            server.client.create("m")


def test_a_primary_that_has_been_replaced_answers_no_reads(primary, key, tmp_path):
    primary.set("synchronous_standby_names", "*")
    with Postgres(primary) as standby, Stateless(tmp_path / "a", primary.url(), key) as left:
        left.client.create("m")
        assert left.client.events("m") == []
        sql(standby.url(), "SELECT pg_promote()")
        standby.set("synchronous_standby_names", "")
        time.sleep(2)  # The lease.
        with Stateless(tmp_path / "b", standby.url(), key) as server:
            server.client.append("m", move(0, 1, "e4"))
        assert code_of(left.client.events, "m") == "UNAVAILABLE"
