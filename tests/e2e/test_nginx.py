"""The server behind a real nginx. Only its read timeouts are changed, to keep the tests quick."""

import itertools
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import grpc
import pytest
from cli import Cli, jsonl
from client import move, payload, refusal
from databases import wait_until
from harness import PATIENCE_S
from scoresheet.v1.replay_service_pb2 import StreamMatchRequest
from scoresheet.v1.replay_service_pb2_grpc import ReplayServiceStub
from test_http import GET_MATCH, Stream, call, send
from tokens import KeyedServer, bearing

TIMEOUT_S = 4
HEARTBEAT = {"scoresheet-heartbeat": "true"}
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  access_log off;
  {temporary}
  proxy_read_timeout {timeout}s;
  grpc_read_timeout {timeout}s;
  server {{ listen {http}; location / {{ proxy_pass {server.url}; }} }}
  server {{ listen {grpc} http2; location / {{ grpc_pass {server.address}; }} }}
}}"""


@contextmanager
def nginx(server, folder, timeout=TIMEOUT_S):
    """Gives the `url`, `address` and `channel` that reach the server through it."""
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        web, rpc = (f"127.0.0.1:{probe.getsockname()[1]}" for probe in (a, b))
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    temporary = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    config = CONFIG.format(temporary=temporary, timeout=timeout, http=web, grpc=rpc, server=server)
    (folder / "nginx.conf").write_text(config)
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen(
        [program, "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]
    ) as process:
        try:
            wait_until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None
            with grpc.insecure_channel(rpc, [("grpc.enable_http_proxy", 0)]) as channel:
                yield SimpleNamespace(url=f"http://{web}", address=rpc, channel=channel)
        finally:
            process.kill()


@pytest.fixture
def keyed(tmp_path):
    with KeyedServer(tmp_path) as server:
        server.as_("backend").create("m")
        yield server


def signed(server):
    return {"authorization": f"Bearer {server.token('backend')}"}


def follow(proxy, headers):
    return Stream(
        proxy, "ReplayService/StreamMatch", {"match": "m", "follow": True}, headers=headers
    )


def test_pages_arrive_at_once(keyed, tmp_path):
    with nginx(keyed, tmp_path) as proxy, closing(follow(proxy, signed(keyed))) as follower:
        assert follower.next()[1]["match"]["game"] == "chess"
        keyed.as_("backend").append("m", move(0, 1, "e4"))
        assert follower.next_events()[0]["sequence"] == 1


def test_quiet_streams_outlast_the_timeout_and_only_those_who_ask_see_heartbeats(tmp_path):
    with KeyedServer(tmp_path, "--keepalive", "1s") as server, nginx(server, tmp_path) as proxy:
        backend = bearing(proxy.channel, server.token("backend"))
        backend.create("m")
        plain = backend.StreamMatch(match="m", follow=True)
        cursor = next(plain).cursor
        feed = backend.StreamFeed(cursor=list(backend.StreamFeed())[-1].cursor, follow=True)
        asking = ReplayServiceStub(proxy.channel).StreamMatch(
            StreamMatchRequest(match="m", follow=True),
            metadata=list((signed(server) | HEARTBEAT).items()),
            timeout=PATIENCE_S,
        )
        over_http = follow(proxy, signed(server) | HEARTBEAT)
        direct = follow(server, signed(server))
        with closing(over_http), closing(direct):
            time.sleep(TIMEOUT_S + 1)
            backend.append("m", move(0, 1, "e4"))

            assert next(plain).events[0].sequence == 1
            assert any(page.items for page in feed)
            direct.next()
            assert direct.next()[1]["events"]

            assert next(asking).HasField("match")
            assert next(asking) == type(next(asking))(cursor=cursor)
            assert next(page for page in asking if page.events).events[0].sequence == 1
            over_http.next()
            heartbeat = over_http.next()[1]
            assert (heartbeat["events"], heartbeat["cursor"]) == ([], cursor)
            assert over_http.next_events()[0]["sequence"] == 1
            assert server.stop() == 0


def test_a_command_resumes_a_stream_that_the_proxy_cuts(keyed, tmp_path):
    keyed.as_("backend").append("m", move(0, 1, "e4"))
    with nginx(keyed, tmp_path, timeout=2) as proxy:
        cli = Cli("--server", proxy.address, "--token", keyed.token("backend"))
        with cli.start("replay", "m", "--follow") as replay:
            assert replay.next()["sequence"] == 1
            assert "Waiting to resume" in replay.process.stderr.readline()
            keyed.as_("backend").append("m", move(1, 1, "e5"))
            assert replay.next()["sequence"] == 2


def test_the_consoles_calls_pass_and_a_foreign_pages_do_not(keyed, tmp_path):
    with nginx(keyed, tmp_path) as proxy:
        own = signed(keyed) | {"Origin": proxy.url}
        assert call(proxy, "ReplayService/GetMatch", {"match": "m"}, own)[0] == 200
        foreign = {"Origin": "https://site.example"}
        assert send(proxy, GET_MATCH, None, foreign, "OPTIONS")[0] == 403
        for form in ("text/plain", "multipart/form-data", "application/x-www-form-urlencoded"):
            status, headers, _ = send(proxy, GET_MATCH, "{}", foreign | {"Content-Type": form})
            assert (status, headers["Access-Control-Allow-Origin"]) == (415, None)


def test_a_refusal_of_any_length_gets_through(keyed, tmp_path):
    with nginx(keyed, tmp_path) as proxy:
        refusal("UNAUTHENTICATED", "BAD_TOKEN", bearing(proxy.channel, "a.b.c").GetCaller)
        backend = bearing(proxy.channel, keyed.token("backend"))
        for letter, count in itertools.product("x棋", (1, 3, 30)):
            profile = payload({"presets": [f"{n}{letter * 80}" for n in range(count)]})
            refusal(
                "INVALID_ARGUMENT",
                "INVALID_PROFILE",
                lambda p=profile: backend.create("n", profile=p),
            )


def said_through(proxy, server, *arguments, **options):
    cli = Cli("--server", proxy.address, "--token", server.token("admin"))
    said = cli(*arguments, **options).stderr
    assert "is up" not in said
    return said


def test_a_command_says_that_the_proxy_refused_its_size(keyed, tmp_path):
    large = jsonl([{"game": "log-only"}, *[{"seat": 0, "action": {"data": "x" * 50_000}}] * 30])
    with nginx(keyed, tmp_path, timeout=60) as proxy:
        # nginx answers 413, or resets the call if it has already passed on the server's headers.
        said = said_through(proxy, keyed, "import", "-", input=large, status=(1, 2))
    assert "client_max_body_size" in said


def test_a_command_says_that_the_proxy_lost_the_server(keyed, tmp_path):
    with nginx(keyed, tmp_path, timeout=1) as proxy:
        keyed.process.send_signal(signal.SIGSTOP)
        said = said_through(proxy, keyed, "matches", status=2)
        assert "a proxy gave up waiting for the server" in said
        keyed.kill()
        assert "a proxy cannot reach the server" in said_through(proxy, keyed, "matches", status=2)


def test_a_server_without_keys_is_not_published_by_accident(server, tmp_path):
    with nginx(server, tmp_path) as proxy:
        status, error = call(proxy, "AuditService/ErasePlayer", {"player": "ann"})
        assert (status, "--token-keys" in error.get("message", "")) == (403, True)
