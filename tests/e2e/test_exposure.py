"""A slip in setting a server up does not leave it, or its tokens, open."""

import json
import os
import socket
import urllib.error
import urllib.request

import pytest
from cli import Cli, run
from client import refusal
from databases import Postgres, Stateless, make_key
from harness import PATIENCE_S, Server
from scoresheet.v1 import audit_service_pb2_grpc, log_service_pb2_grpc, replay_service_pb2_grpc
from scoresheet.v1.audit_service_pb2 import ErasePlayerRequest
from scoresheet.v1.replay_service_pb2 import StreamFeedRequest
from tokens import KeyedServer, bearing

# It is not loopback by its name, and yet a connection to it stays on this machine.
ANY = "0.0.0.0"


@pytest.mark.parametrize("listener", ["--listen", "--http"])
def test_a_server_takes_no_tokens_beyond_loopback_without_tls(tmp_path, listener):
    keys = KeyedServer(tmp_path).keys
    ports = {"--listen": "127.0.0.1:0", "--http": "off", listener: f"{ANY}:0"}
    options = [word for pair in ports.items() for word in pair]
    said = run(
        "serve", "--data", tmp_path / "data", "--token-keys", keys, *options, status=2
    ).stderr
    assert ("--tls-cert" in said, "--plaintext" in said) == (True, True)


def test_a_command_sends_no_token_beyond_loopback_without_tls(tmp_path):
    with KeyedServer(tmp_path, "--plaintext") as server:
        port = server.address.split(":")[1]
        cli = Cli("--server", f"{ANY}:{port}", "--token", server.token("admin"))
        direct = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        assert "--plaintext" in cli("matches", status=2, env=direct).stderr
        assert not server.as_("admin").ListAccessLog().entries
        cli("matches", "--plaintext", env=direct)


def test_a_database_beyond_loopback_needs_tls(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    key = make_key(tmp_path)
    with Postgres(port=port):
        url = f"postgres://scoresheet@{ANY}:{port}/postgres"
        serve = ["serve", "--signing-key", key, "--listen", "127.0.0.1:0", "--http", "off"]
        assert "sslmode=disable" in run(*serve, "--store", url, status=2).stderr
        with Stateless(tmp_path / "told", f"{url}?sslmode=disable", key) as server:
            server.client.create("m")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("SCORESHEET_TOKEN_KEY", "keys", "no such setting"),
        ("scoresheet_token_keys", "keys", "no such setting"),
        ("SCORESHEET_TOKEN_KEYS", "", "is empty"),
        ("SCORESHEET_RATE", " ", "is empty"),
    ],
)
def test_an_unknown_or_empty_variable_stops_the_start(tmp_path, name, value, cause):
    serve = ["serve", "--data", tmp_path / "data", "--listen", "127.0.0.1:0", "--http", "off"]
    said = run(*serve, status=2, env=os.environ | {name: value}).stderr
    assert (name in said, cause in said) == (True, True)
    assert not (tmp_path / "data").exists()


def test_a_clients_variables_do_not_stop_it(tmp_path, monkeypatch):
    monkeypatch.setenv("SCORESHEET_TOKEN", "for-the-commands")
    with Server(tmp_path) as server:
        assert "--token-keys" in Cli("--server", server.address)("matches", status=2).stderr
    Cli("--data", server.data)("matches")


@pytest.mark.parametrize("options", [[], ["--trust-everyone"]])
def test_a_server_without_keys_refuses_a_token_that_it_cannot_enforce(tmp_path, options):
    with Server(tmp_path, *options) as server:
        spectator = bearing(server.channel, KeyedServer(tmp_path).token("spectator"))
        for call in (
            lambda: spectator.ErasePlayer(player="ann"),
            lambda: list(spectator.StreamFeed()),
            lambda: list(spectator.AppendStream([])),
        ):
            assert "--token-keys" in refusal("UNAUTHENTICATED", "BAD_TOKEN", call).message
        assert erase_over_http(server, "Authorization", "Bearer a.b.c") == 401


def erase_over_http(server, header, value="192.0.2.7"):
    request = urllib.request.Request(
        f"{server.url}/scoresheet.v1.AuditService/ErasePlayer",
        json.dumps({"player": "ann"}).encode(),
        {"Content-Type": "application/json", header: value},
    )
    try:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return opener.open(request, timeout=PATIENCE_S).status
    except urllib.error.HTTPError as failure:
        return failure.code


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "CF-Connecting-IP", "Via"])
def test_a_server_without_keys_refuses_a_forwarded_call(server, client, header):
    client.create("m", players=["ann"])
    assert erase_over_http(server, header) == 403
    forwarded = {"metadata": [(header.lower(), "192.0.2.7")], "timeout": PATIENCE_S}
    audit = audit_service_pb2_grpc.AuditServiceStub(server.channel)
    replay = replay_service_pb2_grpc.ReplayServiceStub(server.channel)
    log = log_service_pb2_grpc.LogServiceStub(server.channel)
    for call in (
        lambda: audit.ErasePlayer(ErasePlayerRequest(player="ann"), **forwarded),
        lambda: list(replay.StreamFeed(StreamFeedRequest(), **forwarded)),
        lambda: list(log.AppendStream(iter([]), **forwarded)),
    ):
        assert "--token-keys" in refusal("PERMISSION_DENIED", "NOT_ALLOWED", call).message
    assert client.GetMatch(match="m").match.players[0] == "ann"


def test_a_server_that_trusts_everyone_takes_one(tmp_path):
    with Server(tmp_path, "--trust-everyone") as server:
        assert erase_over_http(server, "X-Forwarded-For") == 200
