"""The API in the Connect protocol, spoken with nothing but an HTTP client."""

import http.client
import json
import os
import re
import resource
import struct
import subprocess
import time
from contextlib import ExitStack, closing

import pytest
from client import act
from harness import PATIENCE_S, PROGRAM, ROOT, Server
from scoresheet.v1.replay_service_pb2 import GetMatchRequest, GetMatchResponse
from tokens import KeyedServer

JSON = {"Content-Type": "application/json"}
STREAM = {"Content-Type": "application/connect+json"}
GET_MATCH = "/scoresheet.v1.ReplayService/GetMatch"


def connect(server):
    return http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=PATIENCE_S)


def send(server, path, body=None, headers=JSON, verb="POST"):
    with closing(connect(server)) as connection:
        connection.request(verb, path, body, headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()


def call(server, method, request, headers=None):
    path = f"/scoresheet.v1.{method}"
    status, _, body = send(server, path, json.dumps(request), {**JSON, **(headers or {})})
    return status, json.loads(body)


class Stream:
    def __init__(self, server, method, *requests, headers=None):
        body = b"".join(envelope(json.dumps(request).encode()) for request in requests)
        self.connection = connect(server)
        self.connection.request("POST", f"/scoresheet.v1.{method}", body, STREAM | (headers or {}))
        self.response = self.connection.getresponse()
        assert self.response.status == 200

    def next(self):
        """Whether it is the last message, and the message."""
        flags, size = struct.unpack(">BI", self.response.read(5))
        return flags == 2, json.loads(self.response.read(size))

    def next_events(self):
        while not (events := self.next()[1]["events"]):
            pass
        return events

    def close(self):
        self.response.close()
        self.connection.close()


def envelope(message):
    return struct.pack(">BI", 0, len(message)) + message


def follow(server, match):
    return Stream(server, "ReplayService/StreamMatch", {"match": match, "follow": True})


def test_the_curl_session_prints_what_the_page_shows(server):
    page = (ROOT / "docs/reference/http.md").read_text()
    (script,), (shown,) = (
        re.findall(rf"^```{kind}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
        for kind in ["sh", "text"]
    )
    printed = subprocess.check_output(
        ["sh", "-ec", script.replace("http://127.0.0.1:7421", server.url)],
        env={**os.environ, "no_proxy": "127.0.0.1"},
        text=True,
    )
    assert printed == shown


def test_a_refusal_has_connects_code_and_our_reason(server, client):
    client.create("m")
    request = {"match": "m", "events": [act(0, 5, {"move": "e4"})]}
    status, error = call(server, "LogService/Append", request)
    (detail,) = error["details"]
    assert (status, error["code"]) == (400, "failed_precondition")
    assert (detail["debug"]["reason"], detail["debug"]["next_number"]) == ("REASON_NUMBER_GAP", 1)


def test_a_refusal_has_the_headers_that_http_asks_for(tmp_path):
    with KeyedServer(tmp_path, "--rate", "analyst=1") as server:
        signed = JSON | {"Authorization": f"Bearer {server.token('analyst')}"}
        status, headers, _ = send(server, GET_MATCH, " " * (5 << 20), signed)
        assert (status, headers["Retry-After"]) == (429, None)
        assert headers["Scoresheet-Reason"] == "REASON_LIMIT_EXCEEDED"
        answers = (send(server, GET_MATCH, "{}", signed) for _ in range(1000))
        headers = next(headers for status, headers, _ in answers if status == 429)
        assert (headers["Scoresheet-Reason"], headers["Retry-After"]) == ("REASON_OVERLOADED", "1")

        challenge = 'Bearer realm="scoresheet"'
        assert send(server, GET_MATCH, "{}")[1]["WWW-Authenticate"] == challenge
        _, headers, _ = send(server, GET_MATCH, "{}", JSON | {"Authorization": "Bearer a.b.c"})
        assert headers["WWW-Authenticate"] == f'{challenge}, error="invalid_token"'
        status, headers, _ = send(server, GET_MATCH, verb="PUT")
        assert (status, headers["Allow"]) == (405, "POST, OPTIONS")
        with closing(follow(server, "m")) as stream:
            assert stream.next()[1]["metadata"] == {"scoresheet-reason": ["REASON_BAD_TOKEN"]}


def test_a_page_may_send_tracing_headers_and_read_the_reason(tmp_path):
    origin = {"Origin": "https://game.example"}
    asked = {"Access-Control-Request-Headers": "authorization,baggage,content-type,traceparent"}
    with Server(tmp_path, "--allow-origin", origin["Origin"]) as server:
        _, headers, _ = send(server, GET_MATCH, None, origin | asked, "OPTIONS")
        assert "traceparent" in headers["Access-Control-Allow-Headers"]
        _, headers, _ = send(server, GET_MATCH, "{}", JSON | origin)
        assert "Retry-After, Scoresheet-Reason" in headers["Access-Control-Expose-Headers"]


def test_binary_messages_work_too(server, client):
    client.create("m")
    request = GetMatchRequest(match="m").SerializeToString()
    _, _, body = send(server, GET_MATCH, request, {"Content-Type": "application/proto"})
    assert GetMatchResponse.FromString(body).match.game == "chess"


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "cause"),
    [
        (GET_MATCH, "{", JSON, 400, "JSON"),
        (GET_MATCH, b'{"match":"\xff"}', JSON, 400, "JSON"),
        (GET_MATCH, '{"mach":"m"}', JSON, 400, 'unknown field "mach"'),
        (GET_MATCH, '{"match":"m"}', JSON, 404, "no match"),
        (GET_MATCH, "{}", {"Content-Type": "text/plain"}, 415, "application/json"),
        (GET_MATCH, "{}", {**JSON, "Content-Encoding": "gzip"}, 501, "identity"),
        pytest.param(GET_MATCH, " " * (4 << 20) + "{}", JSON, 429, "at most 4194304", id="large"),
        ("/scoresheet.v1.ReplayService/StreamMatch", "{}", JSON, 415, "connect+json"),
        ("/scoresheet.v1.ReplayService/Nothing", "{}", JSON, 404, "no call"),
    ],
)
def test_a_bad_request_is_told_the_cause(server, path, body, headers, status, cause):
    got, _, error = send(server, path, body, headers)
    assert (got, cause in json.loads(error)["message"]) == (status, True), error


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"", "not 0"), (b"\0\0", "prefix"), (envelope(b"{}")[:-1], "2 bytes"), (b"{    }", "zero")],
)
def test_a_bad_envelope_ends_its_stream_with_the_cause(server, body, cause):
    _, _, answer = send(server, "/scoresheet.v1.ReplayService/StreamMatch", body, STREAM)
    assert (answer[0], cause in json.loads(answer[5:])["error"]["message"]) == (2, True)


def test_an_offline_run_is_uploaded_with_its_times(server):
    event = {**act(0, 1, {"move": "e4"}), "at": "2026-03-01T11:00:00+01:00"}
    requests = [
        {"matches": [{"spec": {"game": "chess", "match": m}, "events": [event]}]} for m in "ab"
    ]
    with closing(Stream(server, "LogService/ImportMatches", *requests)) as upload:
        assert [upload.next()[1]["results"][0]["match"] for _ in requests] == ["a", "b"]
        assert upload.next() == (True, {})
    _, page = call(server, "ReplayService/ListEvents", {"match": "b"})
    assert page["events"][0]["at"] == "2026-03-01T10:00:00Z"


def test_a_thousand_idle_followers_starve_nobody_and_are_let_go(server, client):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    client.create("m")
    client.create("other")

    def sockets():
        return len(os.listdir(f"/proc/{server.process.pid}/fd"))

    before = sockets()
    with ExitStack() as stack:
        followers = [stack.enter_context(closing(follow(server, "m"))) for _ in range(1000)]
        for match in ["other", "m"]:
            request = {"match": match, "events": [act(0, 1, {"move": "e4"})]}
            assert call(server, "LogService/Append", request)[0] == 200
        assert {follower.next_events()[0]["sequence"] for follower in followers} == {1}
        assert sockets() >= before + 1000
    deadline = time.monotonic() + PATIENCE_S
    while sockets() > before + 10:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_shutdown_tells_followers_to_come_back(server, client):
    client.create("m")
    client.append("m", act(0, 1, {"move": "e4"}))
    with closing(follow(server, "m")) as follower:
        follower.next_events()
        assert server.stop() == 0
        last, message = follower.next()
        assert (last, message["error"]["code"]) == (True, "unavailable")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1234", "Origin": "http://localhost:1234"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "site.example", "Origin": "http://site.example"}, 403),
        ({"Host": "127.0.0.1.site.example"}, 403),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_server_without_keys_refuses_foreign_pages(server, headers, status):
    assert call(server, "ReplayService/ListMatches", {}, headers)[0] == status


def test_only_an_allowed_origin_passes_the_preflight(tmp_path):
    with Server(tmp_path, "--allow-origin", "https://Game.example/") as server:
        for origin, echoed in [("https://game.example", True), ("http://game.example", False)]:
            status, headers, _ = send(server, GET_MATCH, None, {"Origin": origin}, "OPTIONS")
            assert status == (204 if echoed else 403)
            assert headers["Access-Control-Allow-Origin"] == (origin if echoed else None)


def test_bad_options_stop_the_start(server, tmp_path):
    for options, cause in [
        (["--http", server.url.removeprefix("http://")], "in use"),
        (["--http", "0.0.0.0:0"], "loopback"),
        (["--http", "127.0.0.1:0", "--allow-origin", "*"], "any site"),
        (["--http", "127.0.0.1:0", "--allow-origin", "game.example"], "not an origin"),
    ]:
        command = [PROGRAM, "serve", "--data", tmp_path / "b", "--listen", "127.0.0.1:0", *options]
        result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
        assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


def test_the_console_may_load_nothing_from_elsewhere(server):
    status, headers, page = send(server, "/", verb="GET")
    assert (status, b"<html" in page) == (200, True)
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert send(server, "/absent.js", verb="GET")[0] == 404
