"""The built program as a user meets it: a process, and stubs that protoc makes from proto/."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import grpc

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SCORESHEET", ROOT / "build/bin/scoresheet"))
# For anything that should be quick. Only a failing test waits this long.
PATIENCE_S = int(os.environ.get("TEST_PATIENCE_S", "60"))


def make_stubs(folder):
    """The Python package, with what protoc makes from proto/."""
    subprocess.run([ROOT / "tools/sdk/python/assemble.sh", folder], check=True)


class Server:
    """`scoresheet serve` on a free port, with its store and its log in `folder`.

    Each start gives a new `address`, `url` and `channel`.
    """

    def __init__(self, folder, *options):
        self.options = options
        self.data = folder / "data"
        self.where = ["--data", self.data]
        self.log = folder / "server.log"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        crashed = self.process.poll() not in (None, self.status)
        self.kill()
        assert not crashed, f"the server died:\n{self.log.read_text()}"

    def ldb(self, *words):
        """RocksDB's own tool, on the stopped server's store."""
        command = ["ldb", f"--db={self.data}/db", "--try_load_options=false", "--hex", *words]
        return subprocess.check_output(command, text=True)

    def start(self, listen="127.0.0.1:0"):
        command = [PROGRAM, "serve", *self.where, "--listen", listen]
        command += ["--http", "127.0.0.1:0", *self.options]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log)
        self.status = None
        deadline = time.monotonic() + PATIENCE_S
        while not (found := re.search(r"listening on (\S+:\d+)\D", self.log.read_text())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise AssertionError(f"the server did not start:\n{self.log.read_text()}")
            time.sleep(0.01)
        self.address = found[1]
        self.url = re.search(r"are at (\S+)/", self.log.read_text())[1]
        self.channel = self.connect()

    def connect(self, *options):
        """A channel with a connection of its own."""
        direct = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        return grpc.insecure_channel(self.address, options=[*direct, *options])

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        self.status = self.process.wait(PATIENCE_S)
        return self.status

    def kill(self):
        self.stop(signal.SIGKILL)
        self.channel.close()

    def restart(self):
        """Comes back from kill -9."""
        self.kill()
        self.start()
