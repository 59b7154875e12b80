"""A backup of a running server, and what `restore` makes of it."""

import hashlib
import itertools
import json
import re
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from cli import FOOLS_MATE, Cli, chess, run
from client import Client, move, refusal
from harness import PATIENCE_S, ROOT, Server
from test_erasure import files_holding
from tokens import KeyedServer


@pytest.fixture
def cli(server):
    cli = Cli("--server", server.address)
    cli.store(chess("mate", FOOLS_MATE, players=["ann", "bo"]))
    return cli


@pytest.fixture
def backup(cli, tmp_path):
    cli("backup", "backups/monday", cwd=tmp_path)
    return tmp_path / "backups/monday"


def restored(backup, folder):
    run("restore", backup, "--data", folder / "data")
    return Server(folder)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_backup_in_mid_play_holds_all_that_was_acknowledged(cli, client, tmp_path):
    acknowledged, playing, stop = [], threading.Event(), threading.Event()

    def play():
        for number in itertools.takewhile(lambda _: not stop.is_set(), range(5000)):
            client.create(f"live-{number}")
            client.append(f"live-{number}", move(0, 1, "e4"))
            acknowledged.append(f"live-{number}")
            playing.set()

    with ThreadPoolExecutor() as pool:
        player = pool.submit(play)
        assert playing.wait(PATIENCE_S)
        before = list(acknowledged)
        cli("backup", tmp_path / "backup")
        stop.set()
        player.result()

    with restored(tmp_path / "backup", tmp_path / "new") as new:
        matches = Cli("--server", new.address).json("matches")
        assert {match["match"] for match in matches if match["turns"]} >= {"mate", *before}
        Client(new.channel).append("live-0", move(1, 1, "e5"))


def test_a_restore_keeps_the_key_and_the_figures_and_refuses_old_cursors(cli, client, tmp_path):
    (tmp_path / "receipt").write_text(cli("receipt", "sign", "mate").stdout)
    cursor = list(client.StreamFeed())[-1].cursor
    cli("stats", "--game", "chess")  # Leaves the summaries with a cursor of their own.
    cli("backup", tmp_path / "backup")

    with restored(tmp_path / "backup", tmp_path / "new") as new:
        again, client = Cli("--server", new.address), Client(new.channel)
        assert again("key").stdout == cli("key").stdout
        again("receipt", "check", tmp_path / "receipt")
        refusal(
            "INVALID_ARGUMENT", "INVALID_CURSOR", lambda: list(client.StreamFeed(cursor=cursor))
        )
        again.store(chess("later", FOOLS_MATE))
        pages = list(client.QueryStats(filter={"game": "chess"}, wait=True))
        assert pages[-1].progress.matches == 2
        assert (new.data / "signing-key.pem").stat().st_mode & 0o077 == 0


def test_a_backup_is_private_is_no_store_and_has_standard_checksums(backup, tmp_path):
    assert backup.stat().st_mode & 0o077 == 0
    before = files(backup)
    assert "is a backup" in run("matches", "--data", backup, status=2).stderr
    run("restore", backup, "--data", tmp_path / "new")
    assert files(backup) == before
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=backup, check=True)


def test_neither_command_overwrites_anything(server, cli, backup, tmp_path):
    assert "overwrites nothing" in cli("backup", backup, status=2).stderr
    assert "in use" in run("restore", backup, "--data", server.data, status=2).stderr
    server.stop()
    before = files(server.data)
    assert "overwrites nothing" in run("restore", backup, "--data", server.data, status=2).stderr
    assert files(server.data) == before
    assert "no backup" in run("restore", server.data, "--data", tmp_path / "x", status=2).stderr


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def drop_a_checksum(backup):
    lines = (backup / "SHA256SUMS").read_text().splitlines(keepends=True)
    (backup / "SHA256SUMS").write_text("".join(line for line in lines if ".sst" not in line))


def test_a_damaged_backup_leaves_no_store(backup, tmp_path):
    harms = {
        "has changed": lambda copy: flip_a_bit(next(copy.glob("db/*.sst"))),
        "has lost": lambda copy: (copy / "signing-key.pem").unlink(),
        "never finished": lambda copy: (copy / "SHA256SUMS").unlink(),
        "no checksum": drop_a_checksum,
        "SHA256SUMS:1": lambda copy: (copy / "SHA256SUMS").write_text("0" * 64 + "  db/../x\n"),
    }
    for number, (cause, harm) in enumerate(harms.items()):
        copy = shutil.copytree(backup, tmp_path / f"copy{number}")
        harm(copy)
        assert cause in run("restore", copy, "--data", tmp_path / "new", status=1).stderr
        assert files(tmp_path / "new") == {}


@pytest.mark.parametrize("pattern", ["db/*.sst", "signing-key.pem"])
def test_a_store_with_a_damaged_file_gives_no_backup(tmp_path, pattern):
    local = Cli("--data", tmp_path / "store")
    local("simulate", "relics", "--matches", 30, "--seed", 1)
    local("compact")
    file = max((tmp_path / "store").glob(pattern), key=lambda path: path.stat().st_size)
    if file.suffix == ".sst":
        flip_a_bit(file)
    else:
        file.write_text(file.read_text()[:50])
    said = local("backup", tmp_path / "backup", status=1).stderr
    assert ("damaged" in said, file.name in said) == (True, True), said
    assert not (tmp_path / "backup").exists()


def test_later_damage_to_the_store_does_not_reach_its_backup(server, backup, tmp_path):
    server.stop()
    for table in server.data.glob("db/*.sst"):
        flip_a_bit(table)
    run("restore", backup, "--data", tmp_path / "new")


def test_matches_that_fail_to_verify_are_restored_only_on_request(backup, tmp_path):
    copy = shutil.copytree(backup, tmp_path / "copy")
    players_of_mate = "0x" + b"t\x02mate".hex()
    subprocess.run(
        [
            "ldb",
            f"--db={copy}/db",
            "--try_load_options=false",
            "--key_hex",
            "delete",
            players_of_mate,
        ],
        check=True,
    )
    (copy / "SHA256SUMS").write_text(
        "".join(
            f"{hashlib.sha256(data).hexdigest()}  {path.relative_to(copy)}\n"
            for path, data in files(copy).items()
            if path.name != "SHA256SUMS"
        )
    )
    restore = ["restore", copy, "--data", tmp_path / "new", "--json"]
    assert json.loads(run(*restore, status=1).stdout)["match"] == "mate"
    assert files(tmp_path / "new") == {}
    run(*restore, "--despite-failures", status=1)
    assert "missing" in run("verify", "mate", "--data", tmp_path / "new", status=1).stdout


def test_a_restore_that_was_cut_short_is_no_store_and_can_be_repeated(backup, tmp_path):
    run("restore", backup, "--data", tmp_path / "new")
    (tmp_path / "new/FORMAT").rename(tmp_path / "new/FORMAT.restoring")
    local = Cli("--data", tmp_path / "new")
    assert "has not finished" in local("matches", status=2).stderr
    run("restore", backup, "--data", tmp_path / "new")
    local("verify", "mate")


def test_a_token_cannot_choose_any_folder(tmp_path):
    allowed, outside = tmp_path / "backups", tmp_path / "outside"
    allowed.mkdir()
    outside.mkdir()
    (allowed / "link").symlink_to(outside)

    def refused(folder):
        admin = server.as_("admin")
        return refusal("PERMISSION_DENIED", "NOT_ALLOWED", lambda: admin.Backup(folder=folder))

    with KeyedServer(tmp_path) as server:
        assert "--backups" in refused(f"{allowed}/monday").message
        server.options += ("--backups", allowed)
        server.restart()
        for folder in [
            outside,
            allowed,
            f"{allowed}/../outside",
            f"{allowed}/link",
            f"{allowed}/link/x",
        ]:
            refused(str(folder))
        assert server.as_("admin").Backup(folder=f"{allowed}/monday/").has_signing_key
    assert list(outside.iterdir()) == []


def test_the_debian_unit_keeps_backups_out_of_its_temporary_folder(tmp_path, monkeypatch):
    unit = (ROOT / "tools/package/debian/scoresheet.service").read_text()
    (place,) = re.findall(r"^Environment=SCORESHEET_BACKUPS=/(.*)", unit, re.MULTILINE)
    assert f"\nReadWritePaths=/{place}\n" in unit
    (tmp_path / place).mkdir(parents=True)
    monkeypatch.setenv("SCORESHEET_BACKUPS", str(tmp_path / place))
    with Server(tmp_path) as server:
        cli = Cli("--server", server.address)
        assert place in cli("backup", tmp_path / "tmp/monday", status=1).stderr
        cli("backup", tmp_path / place / "monday")


@pytest.mark.parametrize("log", ["in place", "moved aside", "in a later backup", "given"])
def test_a_restore_repeats_later_erasures_and_redactions(server, cli, tmp_path, log):
    cli.store(chess("m", [], players=["Zenobia", "Quill"], labels={"desk": "Zanzibar"}))
    cli("dispute", "open", "m", "T-1", "--note", "Card 4111 1111")
    cli("erase", "bo")  # Before any backup.
    cli("backup", tmp_path / "backups/sunday")
    cli("erase", "Quill")
    cli.store(chess("new", [], players=["Quill"]))  # Somebody else, by the same name.
    cli("backup", tmp_path / "backups/monday")
    cli("erase", "Zenobia", "--label", "desk")
    cli("dispute", "note", "m", "T-1", "Newer than the backup")
    for entry in (1, 2):
        cli("dispute", "redact", "m", "T-1", entry)
    keys = cli("key", "--all").stdout
    removed = ["Zenobia", "Zanzibar", "4111 1111"]
    assert not any(files_holding(text, server.data) for text in removed)

    options = []
    if log == "in a later backup":
        cli("backup", tmp_path / "backups/tuesday")
    if log != "in place":
        server.stop()
        (tmp_path / "new").mkdir()
        old = server.data.rename(tmp_path / ("new/old" if log == "moved aside" else "old"))
        options = ["--erasures", old / "ERASURES"] if log == "given" else []
    new = Cli("--data", tmp_path / "new/data")
    done = new("restore", tmp_path / "backups/monday", *options)
    assert not any(files_holding(text, tmp_path / "new/data") for text in removed)
    assert "Repeated 3 erasures" in done.stdout
    assert ("may be back" in done.stderr) == (log in ("moved aside", "in a later backup"))
    assert [m["players"] for m in new.json("matches")] == [["ann", ""], [], ["Quill", ""]]
    assert new("key", "--all").stdout == keys

    # The new store's log is whole.
    again = Cli("--data", tmp_path / "again")
    erasures = ["--erasures", tmp_path / "new/data/ERASURES"]
    again("restore", tmp_path / "backups/sunday", *erasures)
    assert again.json("matches")[1]["players"] == []


def test_a_damaged_erasure_log_stops_a_restore(server, cli, backup, tmp_path):
    cli("erase", "ann")
    flip_a_bit(server.data / "ERASURES")
    new = Cli("--data", tmp_path / "new")
    assert "ERASURES is damaged" in new("restore", backup, status=1).stderr
    assert "cannot read" in new("restore", backup, "--erasures", "mistyped", status=2).stderr
    new("restore", backup, "--erasures", backup / "ERASURES")
