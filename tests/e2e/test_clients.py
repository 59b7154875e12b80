"""One set of scenarios for every client, each installed from its built package.

A player, from tests/tools/sdk/players, takes seat 0 of match "m". It sends each line of its input
as an action, and prints "stored SEQUENCE" or "refused REASON". Meanwhile it watches the match, and
prints "saw SEQUENCE TOTAL". It prints "token" whenever it reads one from its file.
"""

import shutil
import subprocess
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from cli import Cli
from databases import wait_until
from harness import PATIENCE_S, PROGRAM, ROOT
from link import Link
from packages import install_npm, install_wheel
from scoresheet import Client
from test_nginx import nginx
from tokens import KeyedServer

SDK_TESTS = ROOT / "tests/tools/sdk"
NGINX_DEFAULT_TIMEOUT_S = 60
TOKEN_LIFETIME_S = 3


@pytest.fixture(scope="module", params=["player.js", "player.py", "player_aio.py", "player.cc"])
def command(request, tmp_path_factory):
    if request.param == "player.cc":
        return [PROGRAM.with_name("test-player")]
    folder = tmp_path_factory.mktemp("game")
    player = shutil.copy(SDK_TESTS / "players" / request.param, folder)
    if request.param == "player.js":
        install_npm(folder)
        return ["node", player]
    return [install_wheel(folder), player]


class Table:
    """A server, a player, and a link between them that stays while the server restarts."""

    def __init__(self, stack, folder, command, proxy_timeout):
        self.server = stack.enter_context(KeyedServer(folder))
        admin = Cli("--server", self.server.address, "--token", self.server.token("admin"))
        admin("rules", "add", SDK_TESTS / "counter.lua", "--no-check")
        with self.backend() as backend:
            backend.create("counter", match="m")

        self.over_http = command[0] == "node"
        self.link = stack.enter_context(Link(self.address_of(self.server)))
        address = self.link.address
        if proxy_timeout:
            upstream = SimpleNamespace(url=f"http://{address}", address=address)
            address = self.address_of(stack.enter_context(nginx(upstream, folder, proxy_timeout)))

        self.token_file = folder / "token"
        self.issue()
        self.over = threading.Event()
        issuer = threading.Thread(target=self.keep_issuing)
        issuer.start()
        stack.callback(issuer.join)
        stack.callback(self.over.set)
        self.output = folder / "output"
        self.player = subprocess.Popen(
            [*command, address, self.token_file],
            stdin=subprocess.PIPE,
            stdout=stack.enter_context(self.output.open("a")),
            text=True,
        )
        stack.callback(self.player.wait)
        stack.callback(self.player.kill)
        self.sent = 0

    def address_of(self, server):
        return server.url.removeprefix("http://") if self.over_http else server.address

    def backend(self):
        return Client(self.server.address, self.server.token("backend"))

    def issue(self):
        fresh = self.token_file.with_suffix(".new")
        fresh.write_text(self.server.token("player", exp=int(time.time()) + TOKEN_LIFETIME_S))
        fresh.rename(self.token_file)

    def keep_issuing(self):
        while not self.over.wait(0.2):
            self.issue()

    def said(self, word):
        assert self.player.poll() in (None, 0)
        lines = [line.split() for line in self.output.read_text().splitlines()]
        return [rest for first, *rest in lines if first == word]

    def send(self, count=1):
        """Every action is the same, so only its number tells it from a retry."""
        self.player.stdin.write('{"add": 1}\n' * count)
        self.player.stdin.flush()
        self.sent += count

    def play(self, count):
        self.send(count)
        wait_until(lambda: len(self.said("stored")) == len(self.said("saw")) == self.sent)

    def store_one_and_lose_the_reply(self):
        self.link.loses_replies = True
        self.send()
        with self.backend() as backend:
            wait_until(lambda: backend.state("m").view["total"] == self.sent)

    def restart(self):
        self.server.start()
        self.link.target = self.address_of(self.server)
        self.link.loses_replies = False

    def finish(self):
        """Checks that each action was stored once, and each event seen once."""
        self.play(0)
        with self.backend() as backend:
            backend.referee("m").end("DECLARED", winners=[0])
            state = backend.state("m")
        self.player.stdin.close()
        assert self.player.wait(PATIENCE_S) == 0
        assert (state.view["total"], state.events) == (self.sent, self.sent + 1)
        counts = [str(count) for count in range(1, self.sent + 1)]
        assert self.said("stored") == [[count] for count in counts]
        ending = [str(self.sent + 1), str(self.sent)]
        assert self.said("saw") == [*([count, count] for count in counts), ending]


@pytest.fixture
def sit(command, tmp_path):
    with ExitStack() as stack:
        yield lambda proxy_timeout=None: Table(stack, tmp_path, command, proxy_timeout)


def test_a_refusal_uses_no_number(sit):
    table = sit()
    table.play(1)
    table.player.stdin.write('{"add": 0}\n')
    table.play(1)
    table.finish()
    assert table.said("refused") == [["ILLEGAL_EVENT"]]


def test_the_server_is_killed_before_a_reply_and_in_a_burst(sit):
    table = sit()
    table.play(3)
    table.store_one_and_lose_the_reply()
    table.server.kill()
    table.restart()
    table.send(60)
    wait_until(lambda: len(table.said("stored")) > 10)
    table.server.kill()
    table.restart()
    table.finish()


def test_the_token_expires(sit):
    table = sit()
    table.play(2)
    before = len(table.said("token"))
    time.sleep(TOKEN_LIFETIME_S)
    table.play(2)
    table.finish()
    assert len(table.said("token")) > before


def test_behind_nginx_the_token_expires_while_the_server_is_down(sit):
    table = sit(NGINX_DEFAULT_TIMEOUT_S)
    table.play(2)
    table.store_one_and_lose_the_reply()
    table.server.kill()
    time.sleep(TOKEN_LIFETIME_S)
    table.restart()
    table.play(3)
    table.finish()


def test_nginx_cuts_a_quiet_stream(sit):
    table = sit(proxy_timeout=1)
    table.play(1)
    wait_until(lambda: "timed out" in (table.output.parent / "nginx.log").read_text())
    table.play(1)
    table.finish()
