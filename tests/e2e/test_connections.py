"""Connections that are idle, gone, or too many take nothing from those who play."""

import json
import queue
import re
import resource
import socket
import struct
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import grpc
import pytest
from client import Client, act, move
from databases import wait_until
from harness import PATIENCE_S, PROGRAM, Server
from test_http import call, follow
from test_overload import resident_mib
from tokens import KeyedServer

SETTINGS, PING, ACK = 4, 6, 1


def dial(address):
    host, port = address.removeprefix("http://").split(":")
    return socket.create_connection((host, int(port)), PATIENCE_S)


def is_closed(connection):
    """Whether the server has closed it. Drops what it has sent."""
    connection.setblocking(False)
    try:
        while connection.recv(4096):
            pass
    except BlockingIOError:
        return False
    except ConnectionError:
        pass
    return True


class Http2:
    """Just enough of RFC 9113 to ping."""

    def __init__(self, connection):
        self.connection, self.incoming = connection, connection.makefile("rb")
        connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        self.send(SETTINGS)

    def send(self, kind, payload=b""):
        self.connection.sendall(struct.pack(">IBI", len(payload) << 8 | kind, 0, 0) + payload)

    def await_frame(self, kind, flags):
        while head := self.incoming.read(9):
            self.incoming.read(int.from_bytes(head[:3]))
            if (head[3], head[4]) == (kind, flags):
                return
        raise AssertionError("the server hung up")


def test_an_idle_grpc_client_may_ping_as_often_as_it_likes(server):
    with dial(server.address) as connection:
        peer = Http2(connection)
        for _ in range(20):
            peer.send(PING, bytes(8))
            peer.await_frame(PING, ACK)


def test_the_kernel_probes_a_quiet_follower_within_a_minute(server, client):
    client.create("m")
    with closing(follow(server, "m")) as follower:
        follower.next()
        port = follower.connection.sock.getsockname()[1]
        keepalive_timer = re.compile(rf":{port:04X} 01 \S+ 02:(\w+)")
        table = Path("/proc/net/tcp")
        wait_until(lambda: keepalive_timer.search(table.read_text()))
        assert int(keepalive_timer.search(table.read_text())[1], 16) < 60 * 100


@pytest.mark.parametrize("port", ["address", "url"])
def test_a_flood_of_connections_leaves_the_store_its_files_and_passes(tmp_path, port):
    with Server(tmp_path) as server:
        client = Client(server.channel)
        client.create("m")
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (256, 256))
        with ExitStack() as stack:
            flood = [stack.enter_context(dial(getattr(server, port))) for _ in range(300)]
            wait_until(lambda: sum(map(is_closed, flood)) >= 300 - 192)
            client.append("m", move(0, 1, "e4"))
            client.Backup(folder=str(tmp_path / "backup"))

        def serves_newcomers():
            with server.connect() as channel, suppress(ConnectionError, grpc.RpcError):
                Client(channel).GetMatch(match="m")
                return call(server, "ReplayService/GetMatch", {"match": "m"})[0] == 200
            return False

        wait_until(serves_newcomers)
        assert "refusing connections" in server.log.read_text()


def start_upload(server, size, token=None):
    """A connection that has sent the headers of an Append."""
    connection = dial(server.url)
    lines = ["POST /scoresheet.v1.LogService/Append HTTP/1.1", "Host: localhost"]
    lines += ["Content-Type: application/json", f"Content-Length: {size}"]
    lines += [f"Authorization: Bearer {token}"] if token else []
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    return connection


@pytest.mark.parametrize("role", [None, "player"])
def test_unfinished_uploads_keep_no_move_out(tmp_path, role):
    size = 4 << 20
    with KeyedServer(tmp_path) as server, ExitStack() as stack:
        backend = server.token("backend")
        server.as_("backend").create("m", "log-only")
        first = json.dumps({"match": "m", "events": [act(0, 1, {})]}).encode()
        slow_move = stack.enter_context(start_upload(server, len(first), backend))
        slow_move.sendall(first[:-1])
        before = resident_mib(server)
        for _ in range(36):
            upload = stack.enter_context(start_upload(server, size, role and server.token(role)))
            upload.sendall(b" " * (size - 1))
        if role is None:
            assert resident_mib(server) - before < 64

        slow_move.sendall(first[-1:])
        assert slow_move.recv(12) == b"HTTP/1.1 200"
        batch = {"match": "m", "events": [act(0, n, {"data": "x" * 60_000}) for n in range(2, 10)]}
        signed = {"Authorization": f"Bearer {backend}"}
        assert call(server, "LogService/Append", batch, signed)[0] == 200


def test_a_stranger_cannot_hold_a_connection_by_dripping(tmp_path):
    with KeyedServer(tmp_path) as server:
        known = start_upload(server, 2, server.token("backend"))
        with known, start_upload(server, 1 << 20) as stranger:

            def hung_up():
                with suppress(ConnectionError):
                    stranger.sendall(b" ")
                return is_closed(stranger)

            wait_until(hung_up)
            assert not is_closed(known)


def test_strangers_cannot_take_every_connection(tmp_path, monkeypatch):
    limited = tmp_path / "limited"
    limited.write_text(f'#!/bin/sh\nulimit -n 256\nexec "{PROGRAM}" "$@"\n')
    limited.chmod(0o700)
    monkeypatch.setattr("harness.PROGRAM", limited)
    with KeyedServer(tmp_path) as server, ExitStack() as stack:
        signed = {"Authorization": f"Bearer {server.token('backend')}"}
        for _ in range(15):
            for _ in range(20):
                stack.enter_context(start_upload(server, 100))
            assert call(server, "AccessService/GetCaller", {}, signed)[0] == 200
        server.as_("backend").create("m")


def test_grpc_refuses_a_stranger_before_its_request_has_come(tmp_path):
    with KeyedServer(tmp_path) as server:
        never = queue.Queue()
        append = server.channel.stream_unary("/scoresheet.v1.LogService/Append")
        unfinished = append.future(iter(never.get, None), timeout=PATIENCE_S)
        assert unfinished.code() == grpc.StatusCode.UNAUTHENTICATED
        never.put(None)
