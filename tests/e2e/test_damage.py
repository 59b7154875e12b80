"""Damage to any file of a stopped store is reported, or harmless. It is never passed over."""

import shutil
import subprocess
from pathlib import Path

import pytest
from cli import FOOLS_MATE, Cli, chess
from client import Client, move
from harness import PATIENCE_S, PROGRAM

MATCHES = 6


def flip(share):
    def damage(path):
        data = bytearray(path.read_bytes())
        data[int(share * (len(data) - 1))] ^= 0x10
        path.write_bytes(data)

    return damage


DAMAGE = {
    "first byte": flip(0),
    "middle byte": flip(0.5),
    "last byte": flip(1),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-10]),
    "deleted": lambda path: path.unlink(),
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Two sittings, so that there are older and newer table files."""
    data = tmp_path_factory.mktemp("whole") / "data"
    for sitting in range(2):
        Cli("--data", data).store(*[chess(f"m{i}", FOOLS_MATE) for i in range(sitting, MATCHES, 2)])
    return data


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize("pattern", ["*.sst", "MANIFEST-*", "CURRENT"])
def test_verify_sees_every_match_or_says_that_the_store_is_damaged(store, tmp_path, pattern, how):
    files = sorted(store.glob(f"db/{pattern}"))
    assert files
    for file in files:
        copy = shutil.copytree(store, tmp_path / file.name)
        DAMAGE[how](copy / "db" / file.name)
        command = [PROGRAM, "verify", "--all", "--data", copy]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
        if done.returncode == 0:
            assert f"{MATCHES} matches" in done.stdout, file.name
        else:
            assert "damaged" in done.stdout + done.stderr, file.name


KEY_DAMAGE = {
    "entry lost": ["delete", "0x" + b"m\x01\x02".hex()],
    "head lost": ["delete", "0x" + b"h\x01\x02".hex()],
    "id lost": ["delete", "0x" + b"ib".hex()],
    "id leads to another": ["put", "0x" + b"ib".hex(), "0x01"],
}


@pytest.mark.parametrize("how", KEY_DAMAGE)
def test_damage_to_a_key_of_the_newest_match_is_found_and_does_not_spread(server, how):
    Cli("--server", server.address).store(chess("a", ["d4"]), chess("b", FOOLS_MATE))
    server.stop()
    server.ldb(*KEY_DAMAGE[how])
    cli = Cli("--data", server.data)
    for _ in range(2):
        for only in [], ["--finished"]:
            failure, _ = cli.json("verify", "--all", *only, status=1)
            assert failure["match"] == "b"
        assert cli("export", "b", status=(1, 2)).stdout == ""
        cli.store(chess("c", ["e4"]))


@pytest.mark.parametrize("harm", ["deleted", "emptied", "cut short"])
def test_a_killed_store_whose_log_has_lost_a_write_does_not_open(server, client, harm):
    client.create("m")
    client.append("m", move(0, 1, "e4"))
    server.kill()
    (log,) = server.data.glob("db/*.log")
    whole = log.read_bytes()
    log.unlink()
    if harm != "deleted":
        log.write_bytes(whole[: len(whole) // 2 if harm == "cut short" else 0])
    local = Cli("--data", server.data)
    said = local("matches", status=2).stderr
    assert "has lost acknowledged writes" in said

    log.write_bytes(whole)
    assert local.json("matches")[0]["turns"] == 1


def test_deleting_the_file_that_is_named_accepts_the_loss_of_a_log(server, client):
    client.create("kept")
    server.stop()
    server.start()
    Client(server.channel).create("lost")
    server.kill()
    next(server.data.glob("db/*.log")).unlink()
    local = Cli("--data", server.data)
    Path(local("matches", status=2).stderr.split(" delete ")[1].strip()).unlink()
    assert [match["match"] for match in local.json("matches")] == ["kept"]
