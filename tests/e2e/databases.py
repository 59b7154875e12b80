"""Scratch PostgreSQL servers, and Scoresheet servers on them."""

import itertools
import os
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from cli import Cli
from client import Client
from harness import PATIENCE_S, ROOT, Server

NUMBERS = itertools.count()


def sql(url, statement):
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", url, "-c", statement]
    return subprocess.check_output(command, text=True, timeout=PATIENCE_S).strip()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Postgres:
    """A PostgreSQL with its socket in `folder`. With a `primary`, it is a standby of that."""

    def __init__(self, primary=None, port=None):
        self.tcp = {"PGPORT": str(port), "LISTEN_ON": "127.0.0.1"} if port else {}
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.arguments = [self.folder, primary.folder] if primary else [self.folder]

    def __enter__(self):
        command = [ROOT / "tests/support/postgres.sh", *self.arguments]
        self.script = subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | self.tcp)
        wait_until(lambda: (self.folder / "ready").exists() or self.script.poll() is not None)
        assert self.script.poll() is None
        return self

    def __exit__(self, *_):
        self.crash()
        self.scratch.cleanup()

    def crash(self):
        self.script.stdin.close()
        self.script.wait(PATIENCE_S)

    @contextmanager
    def frozen(self):
        master = int((self.folder / "data/postmaster.pid").read_text().split()[0])
        os.kill(master, signal.SIGSTOP)
        children = Path(f"/proc/{master}/task/{master}/children").read_text().split()

        def send(number):
            for pid in [*map(int, children), master]:
                with suppress(ProcessLookupError):
                    os.kill(pid, number)

        send(signal.SIGSTOP)
        try:
            yield
        finally:
            send(signal.SIGCONT)

    def url(self, database="postgres", *others):
        hosts = ",".join(str(node.folder) for node in (self, *others))
        return f"postgres://scoresheet@/{database}?host={hosts}"

    def new_database(self):
        name = f"test{next(NUMBERS)}"
        sql(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

    def set(self, name, value):
        sql(self.url(), f"ALTER SYSTEM SET {name} = '{value}'")
        sql(self.url(), "SELECT pg_reload_conf()")
        wait_until(lambda: sql(self.url(), f"SHOW {name}") == value)


def make_key(folder):
    key = folder / "key.pem"
    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", key], check=True)
    return key


class Stateless(Server):
    def __init__(self, folder, url, key, *options):
        folder.mkdir()
        super().__init__(folder, "--signing-key", key, *options)
        self.where = ["--store", url]

    @property
    def client(self):
        return Client(self.channel)

    @property
    def cli(self):
        return Cli("--server", self.address)
