"""A file that a command writes is private, and whole or absent."""

import os
import signal
import stat
import time
from pathlib import Path

import pytest
from cli import FOOLS_MATE, Cli, chess
from harness import PATIENCE_S


@pytest.fixture
def cli(server):
    cli = Cli("--server", server.address)
    cli.store(chess("m", FOOLS_MATE))
    return cli


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "out/old"
    path.parent.mkdir()
    path.write_text("precious")
    path.chmod(0o644)
    return path


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("command", [["export", "--all"], ["case", "export", "m"]])
def test_only_its_owner_can_read_it(cli, old, command):
    for path in (old, old.with_name("new")):
        cli(*command, "-o", path, umask=0o022)
        assert '"m"' in path.read_text()
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("choice", [["--all", "--player", "nobody"], ["m", "gone"]])
def test_an_export_that_finds_nothing_or_misses_a_match_keeps_the_old_file(cli, old, choice):
    assert "left as it was" in cli("export", *choice, "-o", old, status=1).stderr
    assert contents(old.parent) == {"old": "precious"}


def is_writing_in(process, folder):
    try:
        return any(
            folder in fd.readlink().parents for fd in Path(f"/proc/{process.pid}/fd").iterdir()
        )
    except FileNotFoundError:  # It closed one meanwhile.
        return False


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_export_leaves_nothing_behind(cli, server, old, how):
    server.process.send_signal(signal.SIGSTOP)
    with cli.start("export", "--all", "-o", old) as export:
        deadline = time.monotonic() + PATIENCE_S
        while not is_writing_in(export.process, old.parent):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        export.process.send_signal(how)
        assert export.status() == -how
    assert contents(old.parent) == {"old": "precious"}


def test_a_command_leaves_no_deleted_file_in_its_store(tmp_path):
    events = [{"seat": 0, "action": {"data": os.urandom(30_000).hex()}}] * 200
    Cli("--data", tmp_path / "store").store([{"game": "log-only"}, *events])
    assert [path.name for path in (tmp_path / "store/db").glob("*.trash")] == []
