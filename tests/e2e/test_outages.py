"""A store that fails is noticed, and holds up no call, no other server and no shutdown for long."""

import signal
import subprocess
import time
import urllib.error
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from cli import FOOLS_MATE, Cli, chess, run
from client import Client, act, code_of, move, refusal
from databases import Postgres, Stateless, make_key, sql, wait_until
from harness import PATIENCE_S, PROGRAM, Server
from link import Link
from test_watching import get, scrape
from tokens import KeyedServer


@pytest.fixture
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture
def key(tmp_path):
    return make_key(tmp_path)


@pytest.fixture
def served(postgres, key, tmp_path):
    with Stateless(tmp_path / "a", postgres.url(), key) as server:
        server.client.create("m")
        yield server


def http_status(url):
    try:
        get(url)
    except urllib.error.HTTPError as error:
        return error.code
    return 200


def service_is_serving(server):
    check = server.channel.unary_unary("/grpc.health.v1.Health/Check")
    name = b"scoresheet.v1.LogService"
    return check(bytes([0x0A, len(name)]) + name, timeout=PATIENCE_S) == b"\x08\x01"


def await_health(server, up):
    wait_until(lambda: service_is_serving(server) == up)
    said = run("health", "--server", server.address, status=0 if up else 1).stdout
    assert ("is serving" if up else "up, but not serving") in said
    assert http_status(f"{server.url}/healthz") == 200
    assert http_status(f"{server.url}/readyz") == (200 if up else 503)
    assert scrape(f"{server.url}/metrics")[("store_up",)] == up
    line = "can use the store again" if up else "cannot use the store"
    wait_until(lambda: line in server.log.read_text())


def stop_cleanly(server):
    assert server.stop() == 0
    assert "did not stop" not in server.log.read_text()


def test_a_server_cut_off_in_mid_write_loses_the_lock(postgres, served, key, tmp_path):
    with (
        ThreadPoolExecutor() as pool,
        Link(postgres.folder / ".s.PGSQL.5432") as link,
        Stateless(tmp_path / "b", f"postgres://scoresheet@{link.address}/postgres", key) as cut,
    ):
        link.cut_at(b"zebedee")
        lost = pool.submit(code_of, cut.client.create, "lost", players=["zebedee", "bo"])
        wait_until(link.is_cut)
        wait_until(lambda: code_of(served.client.append, "m", move(0, 1, "e4")) == "OK")
        assert "took the store's lock" in served.log.read_text()
        assert lost.result() == "UNAVAILABLE"
        link.mend()
        wait_until(lambda: code_of(cut.client.GetMatch, match="lost") == "NOT_FOUND")


def test_a_frozen_database_fails_every_call_and_every_check_until_it_thaws(postgres, served):
    client = served.client
    with ThreadPoolExecutor(200) as pool, postgres.frozen():
        # More than could each wait out a timeout within the client's deadline.
        calls = [pool.submit(code_of, client.GetState, match="m") for _ in range(150)]
        calls += [pool.submit(code_of, client.create, f"m{i}") for i in range(48)]
        calls.append(pool.submit(code_of, client.append, "m", move(0, 1, "e4")))
        calls.append(pool.submit(code_of, client.Compact))
        assert {call.result() for call in calls} == {"UNAVAILABLE"}
        await_health(served, up=False)
        wait_until(lambda: "cannot follow the feed" in served.log.read_text())
    await_health(served, up=True)
    client.append("m", move(0, 1, "e4"))
    wait_until(lambda: scrape(f"{served.url}/metrics")[("failing_chores",)] == 0)


def test_a_frozen_database_holds_up_no_other_background_work(postgres, key, tmp_path):
    keyed = KeyedServer(tmp_path, "--signing-key", key)
    keyed.where = ["--store", postgres.url()]
    (keyed.keys / "other.secret").write_text("0123456789abcdef" * 4)
    with keyed, ThreadPoolExecutor() as pool:
        backend = keyed.as_("backend")
        backend.create("m")
        poll = pool.submit(backend.ListEvents, match="m", wait_ms=3000)
        time.sleep(1.5)
        with postgres.frozen():
            assert not poll.result().events
            keyed.secret_file.unlink()
            wait_until(lambda: code_of(backend.GetMatch, match="m") == "UNAUTHENTICATED")


def test_sigterm_stops_a_server_whose_database_is_frozen(postgres, served):
    client = served.client
    with ThreadPoolExecutor(32) as pool, postgres.frozen():
        calls = [pool.submit(code_of, client.GetState, match="m") for _ in range(16)]
        calls += [pool.submit(code_of, client.create, f"m{i}") for i in range(15)]
        calls.append(pool.submit(code_of, client.Compact))
        time.sleep(0.5)
        stop_cleanly(served)
        assert "OK" not in {call.result() for call in calls}


def test_sigterm_stops_a_server_that_is_still_connecting(postgres, key):
    url = postgres.url("postgres", postgres, postgres) + "&connect_timeout=0"
    command = [PROGRAM, "serve", "--store", url, "--signing-key", key, "--listen", "127.0.0.1:0"]
    with postgres.frozen():
        process = subprocess.Popen([*command, "--http", "off"])
        try:
            time.sleep(2)
            process.send_signal(signal.SIGTERM)
            assert process.wait(PATIENCE_S) == 0
        finally:
            process.kill()


def test_a_lost_standby_fails_calls_and_leaves_no_pile_of_sessions(postgres, key, tmp_path):
    postgres.set("synchronous_standby_names", "*")
    waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query ~ 'barrier'"
    with Postgres(postgres) as standby, Stateless(tmp_path / "a", postgres.url(), key) as server:
        server.client.create("m")
        standby.crash()
        assert code_of(server.client.append, "m", move(0, 1, "e4")) == "UNAVAILABLE"
        await_health(server, up=False)
        abandoned = set(sql(postgres.url(), waiting).split())
        assert abandoned
        wait_until(lambda: not abandoned & set(sql(postgres.url(), waiting).split()))
        with Postgres(postgres):
            await_health(server, up=True)
            assert server.client.append("m", move(0, 1, "e4")).receipt.events == 1


def test_a_table_that_is_locked_fails_the_checks(postgres, served):
    with subprocess.Popen(["psql", "-Xq", postgres.url()], stdin=subprocess.PIPE) as session:
        session.stdin.write(b"BEGIN; LOCK scoresheet.parts IN SHARE MODE;\n")
        session.stdin.flush()
        await_health(served, up=False)
        assert served.client.GetMatch(match="m").match.game == "chess"
    await_health(served, up=True)
    served.client.append("m", move(0, 1, "e4"))


def test_a_stopped_database_is_not_mistaken_for_a_stopped_server(postgres, served):
    postgres.crash()
    await_health(served, up=False)
    said = served.cli("matches", status=2).stderr
    assert ("is up, but" in said, "PostgreSQL" in said, "Start a" in said) == (True, True, False)
    stop_cleanly(served)
    assert "Start a server" in served.cli("matches", status=2).stderr


@contextmanager
def small_disk(folder):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True, check=False).returncode != 0:
        pytest.skip("mounting a small disk needs root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", folder], check=True)


def test_a_full_disk_fails_the_checks_until_there_is_room(tmp_path):
    with small_disk(tmp_path / "data") as disk, Server(tmp_path) as server:
        client = Client(server.channel)
        client.create("m", game="log-only", players=["ann"])
        with pytest.raises(OSError, match="No space"):
            (disk / "filler").write_bytes(bytes(8 << 20))
        large = act(0, 1, {"data": "x" * 20_000})
        refusal("UNAVAILABLE", "OUTCOME_UNKNOWN", lambda: client.append("m", large))
        await_health(server, up=False)
        assert "No space left" in Cli("--server", server.address)("compact", status=2).stderr
        (disk / "filler").unlink()
        await_health(server, up=True)
        client.append("m", large)


def test_the_checks_need_no_token(tmp_path):
    with KeyedServer(tmp_path) as server:
        assert [get(f"{server.url}/{path}") for path in ("healthz", "readyz")] == ["ok\n"] * 2


def test_a_warning_is_logged_and_fails_nothing(postgres, served):
    sql(
        postgres.url(),
        """CREATE FUNCTION warn() RETURNS trigger LANGUAGE plpgsql
             AS 'BEGIN RAISE WARNING ''vacuum soon''; RETURN NULL; END';
           CREATE TRIGGER warn AFTER INSERT ON scoresheet.feed EXECUTE FUNCTION warn()""",
    )
    served.client.append("m", move(0, 1, "e4"))
    served.client.append("m", move(1, 1, "e5"))
    assert served.log.read_text().count("vacuum soon") == 1


def test_a_corrupt_page_is_data_loss(postgres, served):
    served.cli.store(chess("mate", FOOLS_MATE))
    served.client.append("m", move(0, 1, "e4"))
    served.stop()
    copy = "CREATE DATABASE uncached TEMPLATE postgres STRATEGY file_copy"
    sql(postgres.url("template1"), copy)
    served.where = ["--store", postgres.url("uncached")]
    path = sql(postgres.url("uncached"), "SELECT pg_relation_filepath('scoresheet.parts')")
    (postgres.folder / "data" / path).write_bytes(b"\xff" * 8192)
    served.start()
    error = refusal("DATA_LOSS", "DAMAGED", lambda: served.client.events("mate"))
    assert "invalid page" in error.message
    refusal("DATA_LOSS", "DAMAGED", lambda: served.client.append("m", move(1, 1, "e5")))
