"""Connections that are idle, gone, or too many take nothing from those who play."""

import re
import resource
import socket
import struct
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import grpc
import pytest
from client import Client, move
from databases import wait_until
from harness import PATIENCE_S, Server
from test_http import call, follow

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
