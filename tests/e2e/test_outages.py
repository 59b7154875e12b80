"""A store that fails is noticed, and holds up no call, no other server and no shutdown for long."""

import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cli import FOOLS_MATE, chess
from client import code_of, move, refusal
from databases import Postgres, Stateless, make_key, sql, wait_until
from harness import PATIENCE_S, PROGRAM
from link import Link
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


def test_a_frozen_database_fails_every_call_until_it_thaws(postgres, served):
    client = served.client
    with ThreadPoolExecutor(200) as pool, postgres.frozen():
        # More than could each wait out a timeout within the client's deadline.
        calls = [pool.submit(code_of, client.GetState, match="m") for _ in range(150)]
        calls += [pool.submit(code_of, client.create, f"m{i}") for i in range(48)]
        calls.append(pool.submit(code_of, client.append, "m", move(0, 1, "e4")))
        calls.append(pool.submit(code_of, client.Compact))
        assert {call.result() for call in calls} == {"UNAVAILABLE"}
        wait_until(lambda: "cannot follow the feed" in served.log.read_text())
    client.append("m", move(0, 1, "e4"))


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
