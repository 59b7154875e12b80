"""Scoresheet and its peers, each on loopback in a scratch folder, for as long as a `with` lasts."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

POSTGRES = Path("/usr/lib/postgresql/15/bin")
TABLE = (
    "CREATE TABLE events (match text, seq integer, event bytea NOT NULL, PRIMARY KEY (match, seq))"
)


@dataclass
class Running:
    target: str  # As bench-load takes it.
    folder: Path
    pid: int

    def peak_memory_mib(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def processor_ms(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rsplit(")")[-1].split()[11:13]
        return (int(user) + int(system)) * 1000 / os.sysconf("SC_CLK_TCK")


def sql(url: str, statement: str) -> str:
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", url, "-c", statement]
    return subprocess.check_output(command, text=True).strip()


@contextmanager
def _serve(
    command: Callable[[Path, int], list[str]], ready: str, target: str, user: str | None = None
) -> Iterator[Running]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="scoresheet-bench-") as name:
        folder = Path(name)
        if user:
            shutil.chown(folder, user)
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(
                command(folder, port), cwd=folder, stdout=log, stderr=log, user=user, group=user
            )
        try:
            while ready not in (said := (folder / "log").read_text()):
                if process.poll() is not None:
                    raise RuntimeError(f"a server did not start:\n{said}")
                time.sleep(0.02)
            yield Running(target.format(port), folder, process.pid)
        finally:
            process.terminate()
            process.wait()


@contextmanager
def scoresheet(
    program: Path, *options: str, http: str = "off", store: str = ""
) -> Iterator[Running]:
    def command(folder: Path, port: int) -> list[str]:
        where = ["--data=data"]
        if store:
            key = folder / "signing-key.pem"
            subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", key], check=True)
            where = [f"--store={store}", f"--signing-key={key}"]
        usual = [*where, f"--http={http}", f"--listen=127.0.0.1:{port}"]
        return [str(program), "serve", *usual, *options]

    with _serve(command, "listening on", "127.0.0.1:{}") as server:
        yield server


@contextmanager
def node(program: Path) -> Iterator[Running]:
    def command(_: Path, port: int) -> list[str]:
        return ["env", "NODE_ENV=production", "node", str(program), str(port)]

    with _serve(command, "listening on", "http://127.0.0.1:{}") as server:
        yield server


@contextmanager
def redis() -> Iterator[Running]:
    def command(_: Path, port: int) -> list[str]:
        durable = ["--appendonly", "yes", "--appendfsync", "always"]
        no_rewrites = ["--save", "", "--auto-aof-rewrite-percentage", "0"]
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(port), *durable, *no_rewrites]

    with _serve(command, "Ready to accept", "redis://127.0.0.1:{}") as server:
        yield server


@contextmanager
def postgres() -> Iterator[Running]:
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.

    def command(folder: Path, port: int) -> list[str]:
        create = [str(POSTGRES / "initdb"), "--locale=C", "-A", "trust", "-U", "bench", "data"]
        subprocess.run(create, cwd=folder, user=user, stdout=subprocess.DEVNULL, check=True)
        settings = ["--shared_buffers=1GB", "--max_wal_size=8GB", "--unix_socket_directories="]
        return [str(POSTGRES / "postgres"), "-D", "data", "-h", "127.0.0.1", f"-p{port}", *settings]

    with _serve(
        command, "ready to accept", "postgres://bench@127.0.0.1:{}/postgres", user
    ) as server:
        sql(server.target, TABLE)
        yield server
