"""Runs two Scoresheet servers on three replicated PostgreSQL nodes, all on loopback, until Ctrl-C.

Everything is in a scratch folder, which goes when it stops.
"""

import argparse
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
NODES = ["db1", "db2", "db3"]
SERVERS = ["server1", "server2"]
PATIENCE_S = 180


def free_addresses(names: list[str]) -> dict[str, str]:
    sockets = {name: socket.create_server(("127.0.0.1", 0)) for name in names}
    addresses = {name: f"127.0.0.1:{held.getsockname()[1]}" for name, held in sockets.items()}
    for held in sockets.values():  # Only now, so that no two are the same.
        held.close()
    return addresses


class Cluster:
    """As a context manager, it starts everything, and stops all that it started."""

    def __init__(self, program: Path) -> None:
        self.program = program
        self.folder = Path(tempfile.mkdtemp(prefix="scoresheet-cluster-"))
        self.password = secrets.token_hex(16)
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.at = free_addresses(
            [f"{node}{part}" for node in NODES for part in ["", "/patroni", "/etcd", "/peer"]]
            + [f"{server}{part}" for server in SERVERS for part in ["", "/http"]]
        )
        self.url = f"postgres://scoresheet@{','.join(self.at[node] for node in NODES)}/scoresheet"
        self.urls = dict.fromkeys(SERVERS, self.url)  # A drill sends each through links of its own.

    def __enter__(self) -> "Cluster":
        try:
            self._prepare_folder()
            for node in NODES:
                self._start_etcd(node)
            for node in NODES:
                self.start_node(node)
            self.wait_for("the standbys", self.is_whole)
            for server in SERVERS:
                self.start_server(server)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for name in reversed(list(self.processes)):
            self.kill(name)
        shutil.rmtree(self.folder, ignore_errors=True)

    def start_node(self, node: str) -> None:
        settings = {
            "NAME": node,
            # Not ETCD3: see docs/guides/postgres.md.
            "ETCD_HOSTS": ",".join(self.at[f"{other}/etcd"] for other in NODES),
            "POSTGRESQL_DATA_DIR": str(self.folder / node),
            "POSTGRESQL_PGPASS": str(self.folder / f"{node}.pgpass"),
            "POSTGRESQL_LISTEN": self.at[node],
            "POSTGRESQL_CONNECT_ADDRESS": self.at[node],
            "RESTAPI_LISTEN": self.at[f"{node}/patroni"],
            "RESTAPI_CONNECT_ADDRESS": self.at[f"{node}/patroni"],
            "SUPERUSER_PASSWORD": self.password,
            "REPLICATION_PASSWORD": self.password,
        }
        environment = {f"PATRONI_{name}": value for name, value in settings.items()}
        environment["SCORESHEET_PASSWORD"] = self.password
        self._spawn(node, ["patroni", "patroni.yml"], environment, unprivileged=True)

    def start_server(self, server: str) -> None:
        command = [str(self.program), "serve", "--store", self.urls[server]]
        command += ["--signing-key", "key.pem"]
        command += ["--listen", self.at[server], "--http", self.at[f"{server}/http"]]
        self._spawn(server, command, {"PGPASSWORD": self.password})
        self.wait_for(server, lambda: "listening on" in self._log(server).read_text())

    def send_signal(self, name: str, number: signal.Signals) -> None:
        """For a node, to Patroni and all of PostgreSQL."""
        with suppress(ProcessLookupError):
            os.killpg(self.processes[name].pid, number)
        for pid in self._postgres_processes(name):
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def kill(self, name: str) -> None:
        """As a power cut would."""
        self.send_signal(name, signal.SIGKILL)
        self.processes.pop(name).wait()

    def members(self) -> list[dict[str, Any]]:
        """As Patroni lists them. Empty while no node answers."""
        for node in NODES:
            if node not in self.processes:
                continue
            with suppress(OSError, KeyError, ValueError):
                connection = HTTPConnection(self.at[f"{node}/patroni"], timeout=5)
                connection.request("GET", "/cluster")
                return list(json.load(connection.getresponse())["members"])
        return []

    def member(self, role: str) -> str | None:
        return next((m["name"] for m in self.members() if m["role"] == role), None)

    def primary(self) -> str | None:
        return self.member("leader")

    def is_whole(self) -> bool:
        roles = sorted(m["role"] for m in self.members() if m.get("state") == "running")
        return roles == ["leader", "replica", "sync_standby"]

    def wait_for(self, what: str, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not is_ready():
            ended = [name for name, process in self.processes.items() if process.poll() is not None]
            if ended or time.monotonic() > deadline:
                logs = [f"== {n}\n{self._log(n).read_text()[-2000:]}" for n in ended or NODES]
                raise RuntimeError("\n".join([f"gave up waiting for {what}", *logs]))
            time.sleep(0.2)

    def _prepare_folder(self) -> None:
        shutil.copytree(ROOT / "docker/patroni", self.folder, dirs_exist_ok=True)
        self.folder.chmod(0o700)
        if os.geteuid() == 0:
            shutil.chown(self.folder, "postgres")
        key = ["openssl", "genpkey", "-algorithm", "ed25519", "-out", "key.pem"]
        subprocess.run(key, cwd=self.folder, check=True)

    def _start_etcd(self, node: str) -> None:
        client, peer = (f"http://{self.at[f'{node}/{part}']}" for part in ["etcd", "peer"])
        everyone = ",".join(f"{other}=http://{self.at[f'{other}/peer']}" for other in NODES)
        command = ["etcd", "--name", node, "--initial-cluster", everyone, "--enable-v2"]
        command += ["--listen-client-urls", client, "--advertise-client-urls", client]
        command += ["--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer]
        self._spawn(f"{node}.etcd", command, {}, unprivileged=True)

    def _spawn(
        self, name: str, command: list[str], settings: dict[str, str], unprivileged: bool = False
    ) -> None:
        user = "postgres" if unprivileged and os.geteuid() == 0 else None  # It refuses root.
        with self._log(name).open("w") as log:
            self.processes[name] = subprocess.Popen(
                command,
                cwd=self.folder,
                env={"PATH": "/usr/bin:/bin", "HOME": str(self.folder), **settings},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=user,
                group=user,
                start_new_session=True,
            )

    def _postgres_processes(self, node: str) -> list[int]:
        """Patroni detaches PostgreSQL, so it is found through the node's own data folder."""
        try:
            master = int((self.folder / node / "postmaster.pid").read_text().split()[0])
            if Path(f"/proc/{master}/cwd").resolve() != (self.folder / node).resolve():
                return []
            children = subprocess.run(
                ["pgrep", "-P", str(master)], capture_output=True, check=False
            )
        except (OSError, IndexError):
            return []
        return [master, *map(int, children.stdout.split())]

    def _log(self, name: str) -> Path:
        return self.folder / f"{name}.log"


def main() -> None:
    argparse.ArgumentParser(prog="tools/run cluster", description=__doc__).parse_args()
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    print("Starting etcd, Patroni, PostgreSQL and two servers...", flush=True)
    with suppress(KeyboardInterrupt), Cluster(ROOT / "build/bin/scoresheet") as cluster:
        for member in cluster.members():
            print(f"{member['name']:8} {cluster.at[member['name']]}  {member['role']}")
        for server in SERVERS:
            print(f"{server:8} {cluster.at[server]}  http://{cluster.at[f'{server}/http']}/")
        print(f"The logs are in {cluster.folder}. Try this, and stop with Ctrl-C:")
        try_it = f"simulate relics --matches 100 --seed 1 --server {cluster.at[SERVERS[0]]}"
        print(f"  build/bin/scoresheet {try_it}", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
