"""A command that runs out of disk says so, and says what it has done. The disk is a small tmpfs."""

import os
import subprocess

import pytest
from cli import Cli
from harness import PATIENCE_S, PROGRAM

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]
MATCHES = 20


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds a `store` of about a megabyte, and its `backup`."""
    folder = tmp_path_factory.mktemp("full")
    cli = Cli("--data", folder / "store")
    cli.store(
        *[
            [
                {"game": "log-only", "match": f"m{i}", "players": ["ann", "bo"]},
                {"seat": 0, "action": {"data": os.urandom(25_000).hex()}},
                {"seat": 0, "end": {"reason": "resigned"}},
            ]
            for i in range(MATCHES)
        ]
    )
    cli("backup", folder / "backup")
    (folder / "disk").mkdir()
    return folder


def on_a_disk_with(free_kib, folder, commands):
    """Runs shell commands, in which $0 is the program, and disk/store a copy of the store."""
    if subprocess.run([*OWN_MOUNTS, "true"], check=False).returncode != 0:
        pytest.skip("this machine does not let a test mount a file system of its own")
    script = f"""mount -t tmpfs -o size=8m none disk && cp -r store disk/ || exit 99
        cat /dev/zero >disk/filler 2>/dev/null; truncate -s -{free_kib}K disk/filler; {commands}"""
    command = [*OWN_MOUNTS, "sh", "-c", script, PROGRAM]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE_S, check=False
    )


def test_restore_says_where_there_is_no_room(folder):
    done = on_a_disk_with(300, folder, "$0 restore backup --data disk/new")
    assert done.returncode == 2
    assert "nothing was restored" in done.stderr
    assert "disk/new" in done.stderr
    assert "No space left" in done.stderr


def test_erase_says_that_only_the_files_still_hold_the_name(folder):
    afterwards = "rm disk/filler; $0 matches --player ann --data disk/store"
    done = on_a_disk_with(300, folder, f"$0 erase ann --data disk/store; {afterwards}")
    assert "the player is erased, but" in done.stderr
    assert "`scoresheet compact`" in done.stderr
    assert "No space left" in done.stderr
    assert done.stdout == "0 matches.\n"


@pytest.mark.parametrize("command", ["erase ann", "prune --older-than 1d --yes", "compact"])
def test_no_room_at_all_is_an_error_and_loses_nothing(folder, command):
    afterwards = "rm disk/filler; $0 verify --all --data disk/store"
    done = on_a_disk_with(0, folder, f"$0 {command} --data disk/store; echo $?; {afterwards}")
    assert done.stdout.startswith("2\n"), done.stderr
    assert "No space left" in done.stderr
    assert (done.returncode, f"{MATCHES} matches" in done.stdout) == (0, True)


def test_an_export_stops_when_its_output_is_full(folder):
    """It never gets to the match that does not exist."""
    ids = [f"m{i}" for i in range(MATCHES)]
    with open("/dev/full", "w") as full:
        command = [PROGRAM, "export", *ids, "absent", "--data", folder / "store"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 2
    assert "No space left" in done.stderr
    assert "absent" not in done.stderr


@pytest.mark.parametrize("command", ["matches", "state m1", "rules list", "verify --all"])
def test_any_output_names_the_cause_once(folder, command):
    with open("/dev/full", "w") as full:
        command = [PROGRAM, *command.split(), "--data", folder / "store"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr.count("cannot write the output: No space left")) == (2, 1)
