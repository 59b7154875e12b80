"""Webhooks, to a receiver of the test's own on loopback."""

import base64
import json
import re
import secrets
import ssl
import subprocess
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, build_opener

import pytest
from cli import Cli, run
from client import Client, resign
from databases import Postgres, Stateless, make_key, wait_until
from harness import PATIENCE_S, ROOT, Server
from test_feed import end_in_every_way
from test_tokens import make_certificate


def new_secret():
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


SECRET = new_secret()


class Receiver(ThreadingHTTPServer):
    """Notes each request. `answer` gives a match's status and headers, or None to hang."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.server_bind()  # Until it listens, connections are refused.
        self.url = f"http://127.0.0.1:{self.server_port}/hooks"
        self.answer = lambda _: (204, {})
        self.requests = []
        self.closing = threading.Event()
        self.thread = threading.Thread(target=self.serve_forever, args=[0.02])

    def listen(self):
        self.server_activate()
        self.thread.start()

    def __exit__(self, *_):
        self.closing.set()
        if self.thread.is_alive():
            self.shutdown()
        self.server_close()

    def accepted(self):
        return [request["match"] for request in self.requests if request["status"] == 204]

    def verified(self, secret=SECRET):
        """Every request's payload, as the spec's library gives it."""
        given = json.dumps({"secret": secret, "deliveries": self.requests})
        command = ["node", ROOT / "tests/e2e/verify_webhooks.js"]
        done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        match = json.loads(body)["data"]["match"]
        status, headers = self.server.answer(match) or (None, {})
        request = {"path": self.path, "headers": dict(self.headers), "body": body, "match": match}
        self.server.requests.append(request | {"status": status, "at": time.monotonic()})
        if status is None:
            self.server.closing.wait(PATIENCE_S)
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with Receiver() as bound:
        yield bound


@pytest.fixture
def options(receiver, tmp_path):
    (tmp_path / "secret").write_text(SECRET + "\n")
    return ["--webhook", receiver.url, "--webhook-secret", tmp_path / "secret"]


@pytest.fixture
def server(tmp_path, options):
    with Server(tmp_path, *options) as running:
        yield running


def finish(server, *matches):
    client = Client(server.channel)
    for match in matches:
        client.create(match, players=["ann", "bö"])
        client.append(match, resign(0, 1))
    return set(matches)


def metric(server, name):
    text = build_opener(ProxyHandler({})).open(f"{server.url}/metrics").read().decode()
    return float(re.search(rf"^scoresheet_{re.escape(name)} (\S+)", text, re.MULTILINE)[1])


def drained(server, receiver, matches):
    wait_until(lambda: set(receiver.accepted()) >= matches)
    wait_until(lambda: metric(server, "webhooks_pending") == 0)


def test_the_specs_library_accepts_each_result_and_each_voiding(server, receiver):
    receiver.listen()
    expected = end_in_every_way(server)
    wait_until(lambda: len(receiver.requests) > len(expected))
    drained(server, receiver, set(expected))
    payloads = {(p["type"], p["data"]["match"]): p for p in receiver.verified()}
    assert set(payloads) == {("match.finished", m) for m in expected} | {
        ("match.voided", "resigned")
    }
    assert len({request["headers"]["webhook-id"] for request in receiver.requests}) == len(payloads)

    mated = payloads["match.finished", "mated"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", mated["timestamp"])
    assert (mated["data"]["outcome"]["winners"], mated["data"]["players"]) == ([1], ["ann", "bo"])
    assert not mated["data"].get("raw_seed")
    assert not mated["data"].get("salt")
    with pytest.raises(AssertionError, match="signature"):
        receiver.verified(new_secret())


def test_every_match_arrives_across_an_outage_and_kill_9(server, receiver):
    matches = finish(server, *(f"refused{n}" for n in range(20)))
    wait_until(lambda: metric(server, 'webhook_attempts_total{result="failed"}') > 0)
    wait_until(lambda: metric(server, "webhooks_pending") == 20)
    matches |= finish(server, "just-before-the-kill")
    server.restart()

    receiver.answer = lambda _: (503, {})
    receiver.listen()
    matches |= finish(server, "failed")
    wait_until(lambda: receiver.requests)
    receiver.answer = lambda _: None
    wait_until(lambda: receiver.requests[-1]["status"] is None)
    matches |= finish(server, "while-it-hangs")
    receiver.answer = lambda _: (204, {})
    server.restart()

    drained(server, receiver, matches)
    assert {payload["data"]["match"] for payload in receiver.verified()} == matches
    assert len({request["headers"]["webhook-id"] for request in receiver.requests}) == len(matches)


def test_history_is_not_sent_and_nothing_twice_after_a_restart(tmp_path, receiver, options):
    receiver.listen()
    with Server(tmp_path) as server:
        finish(server, "history")
    with Server(tmp_path, *options) as server:
        drained(server, receiver, finish(server, "first"))
    with Server(tmp_path) as server:
        finish(server, "while-off")
    with Server(tmp_path, *options) as server:
        drained(server, receiver, finish(server, "last"))
    assert sorted(receiver.accepted()) == ["first", "last", "while-off"]


def test_one_that_is_always_refused_holds_up_no_other_and_no_redirect_is_followed(server, receiver):
    moved = (307, {"Location": receiver.url + "/elsewhere"})
    receiver.answer = lambda match: moved if match == "bad" else (204, {})
    receiver.listen()
    finish(server, "bad")
    wait_until(lambda: "no redirect is followed" in server.log.read_text())
    finish(server, "good")
    wait_until(lambda: receiver.accepted() == ["good"] and len(receiver.requests) > 2)
    assert {request["path"] for request in receiver.requests} == {"/hooks"}


def test_retry_after_is_obeyed(server, receiver):
    receiver.answer = lambda _: (204, {}) if receiver.requests else (429, {"Retry-After": "2"})
    receiver.listen()
    drained(server, receiver, finish(server, "m"))
    first, second = receiver.requests
    assert second["at"] - first["at"] >= 2


def test_a_receiver_that_hangs_does_not_hold_up_a_shutdown(server, receiver):
    receiver.answer = lambda _: None
    receiver.listen()
    finish(server, "m")
    wait_until(lambda: receiver.requests)
    assert server.stop() == 0
    assert "did not stop" not in server.log.read_text()


def test_an_erased_player_is_in_no_later_attempt(server, client, receiver):
    finish(server, "m")
    client.ErasePlayer(player="ann", skip_compaction=True)
    receiver.listen()
    drained(server, receiver, {"m"})
    assert "ann" not in receiver.verified()[0]["data"]["players"]


def test_a_match_that_finishes_after_a_restore_arrives(server, receiver, tmp_path):
    finish(server, "queued")
    Cli("--server", server.address)("backup", tmp_path / "backup")
    server.kill()
    run("restore", tmp_path / "backup", "--data", tmp_path / "restored")
    server.where = ["--data", tmp_path / "restored"]
    server.start()
    receiver.listen()
    drained(server, receiver, finish(server, "after") | {"queued"})


def test_two_servers_send_one_at_a_time_and_take_over(tmp_path, receiver, options):
    receiver.listen()
    with Postgres() as database:
        where = (database.new_database(), make_key(tmp_path), *options)
        with Stateless(tmp_path / "a", *where) as one:
            drained(one, receiver, finish(one, "first"))
            with Stateless(tmp_path / "b", *where) as two:
                matches = finish(one, *"abcde") | finish(two, *"fghij")
                drained(one, receiver, matches)
                assert set(Counter(receiver.accepted()).values()) == {1}
                assert metric(two, 'webhook_attempts_total{result="delivered"}') == 0

                receiver.answer = lambda _: None
                finish(two, "in-flight")
                wait_until(lambda: receiver.requests[-1]["status"] is None)
                time.sleep(6)  # Longer than a lease, which must be kept up during a request.
                assert len(receiver.requests) == len(matches) + 2
                one.kill()
                receiver.answer = lambda _: (204, {})
                drained(two, receiver, finish(two, "after") | {"in-flight"})
                assert two.stop() == 0
    receiver.verified()


def test_a_receiver_with_an_untrusted_certificate_is_sent_nothing(tmp_path, receiver, options):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*make_certificate(tmp_path / "tls"))
    receiver.socket = tls.wrap_socket(receiver.socket, server_side=True)
    receiver.listen()
    options[1] = receiver.url.replace("http:", "https:")
    with Server(tmp_path, *options) as server:
        finish(server, "m")
        wait_until(lambda: "SSL certificate problem" in server.log.read_text())
    assert receiver.requests == []


def test_each_secret_in_the_file_signs(tmp_path, receiver, options):
    newer = new_secret()
    (tmp_path / "secret").write_bytes(f"\ufeff{SECRET}\r\n\r\n{newer} ".encode())
    receiver.listen()
    with Server(tmp_path, *options) as server:
        drained(server, receiver, finish(server, "m"))
    assert receiver.verified() == receiver.verified(newer)


@pytest.mark.parametrize(
    ("url", "secret", "complaint"),
    [
        ("127.0.0.1/hooks", SECRET, "expected a URL"),
        ("ftp://127.0.0.1/hooks", SECRET, "expected a URL"),
        ("http://receiver.invalid/hooks", SECRET, "use https"),
        (None, "", "holds no secret"),
        (None, SECRET.removeprefix("whsec_"), "line 1: expected whsec_"),
        (None, SECRET + "\nwhsec_c2hvcnQ=", "line 2: expected whsec_"),
        (None, None, "go together"),
    ],
    ids=range(7),
)
def test_a_bad_setting_stops_the_server(tmp_path, receiver, url, secret, complaint):
    command = ["serve", "--data", tmp_path / "data", "--listen", "127.0.0.1:0", "--http", "off"]
    command += ["--webhook", url or receiver.url]
    if secret is not None:
        (tmp_path / "secret").write_text(secret)
        command += ["--webhook-secret", tmp_path / "secret"]
    said = run(*command, status=2).stderr
    assert complaint in said
    assert SECRET[6:] not in said
