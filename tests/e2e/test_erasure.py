"""After `erase`, the name is nowhere in the store, and all else still holds."""

import re
import subprocess

import pytest
from cli import FOOLS_MATE, Cli, chess, run
from client import Client, move

NAME = "Zenobia-Quill"
FIDE_ID = "fide-98765432"

PGN = f"""[Event "Club night"]
[Site "https://example.com/games/17"]
[White "{NAME}"]
[Black "bo"]
[WhiteFideId "{FIDE_ID}"]
[BlackElo "1500"]
[Termination "{NAME.upper()} lost on time"]

1. e4 e5 0-1

[Event "Club night"]
[White "bo"]
[Black "cy"]
[WhiteElo "1500"]
[Annotator "{NAME}"]

1. d4 d5 1-0
"""


def contents(path):
    """A file's bytes and, for a table, each key and value in it, even those deleted or replaced."""
    found = path.read_bytes()
    if path.suffix == ".sst":
        scan = ["sst_dump", f"--file={path}", "--command=scan", "--output_hex"]
        entries = re.findall(
            r"^'(\w*)' seq.* => (\w*)$", subprocess.getoutput(" ".join(scan)), re.M
        )
        assert entries
        found += b"\n".join(bytes.fromhex(part) for entry in entries for part in entry)
    return found.lower()


def files_holding(text, folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.suffix or path.name for path in files if text.lower().encode() in contents(path)}


@pytest.fixture
def studio(tmp_path):
    """A store with the two games, whose file is games.pgn."""
    (tmp_path / "games.pgn").write_text(PGN)
    cli = Cli("--data", tmp_path / "data")
    cli("import", tmp_path / "games.pgn")
    return cli


def test_the_name_leaves_every_file_of_a_running_server(server, client, tmp_path):
    # In tables, as a value and as the last key, which the manifest quotes; and then in the log.
    cli = Cli("--server", server.address)
    cli.store(*(chess(f"m{n}", [], players=[NAME if n % 100 == 7 else "bo"]) for n in range(1100)))
    client.SaveProfile(owner=NAME, name="mine", game="chess")
    cli("compact")
    client.create("live", players=["bo", NAME], labels={"seat1.fide": FIDE_ID, NAME: "vip"})
    client.OpenDispute(match="m7", ticket="T-1", note=f"{NAME} says the game ate a move")
    refused = chess("bad", ["e5"], players=[NAME])
    cli.store(refused, status=1)
    assert {".sst", ".log"} <= files_holding(NAME, server.data)

    assert cli.json("erase", NAME)[0]["matches"] == 12
    assert files_holding(NAME, server.data) == set()
    assert files_holding(FIDE_ID, server.data) == set()
    assert NAME not in server.log.read_text()
    assert "[erased] says" in str(client.GetDispute(match="m7", ticket="T-1"))
    assert cli.json("matches", "--player", NAME) == []

    client.append("live", move(0, 1, "e4"))
    server.restart()
    assert Cli("--server", server.address).json("verify", "--all")[-1]["matches"] == 1101
    assert Client(server.channel).GetMatch(match="live").match.players == ["bo", ""]


def test_a_name_in_a_key_leaves_the_manifest(server, client):
    client.SaveProfile(owner=NAME, name="mine", game="chess")
    client.Compact()
    assert any(name.startswith("MANIFEST") for name in files_holding(NAME, server.data))
    client.ErasePlayer(player=NAME)
    assert files_holding(NAME, server.data) == set()


def test_only_the_labels_about_the_player_go(studio):
    (preview,) = studio.json("erase", NAME, "--label", "Site", "--dry-run")
    assert len(studio.json("matches", "--player", NAME)) == 1
    assert studio.json("erase", NAME, "--label", "Site") == [preview]
    assert (preview["matches"], preview["labels"]) == (2, 4)
    theirs, annotated = studio.json("matches")
    assert theirs["players"] == ["", "bo"]
    assert theirs["labels"] == {"Event": "Club night", "BlackElo": "1500"}
    assert annotated["labels"] == {"Event": "Club night", "WhiteElo": "1500"}


def test_a_numeric_id_takes_nothing_from_other_peoples_matches(studio):
    studio.store(chess("1500-v-bo", [], players=["1500", "bo"]))
    done = studio("erase", "1500")
    assert "from 1 match," in done.stdout
    assert "stays in the id of 1 match" in done.stderr
    assert len(studio.json("matches", "--label", "BlackElo=1500")) == 1


def test_importing_again_neither_fails_nor_brings_the_name_back(studio, tmp_path):
    named = chess("m", FOOLS_MATE, players=[NAME, "bo"], labels={f"by {NAME}": "x", "a": "b"})
    studio.store(named[:3])
    studio("erase", NAME)
    assert [line["duplicate"] for line in studio.json("import", tmp_path / "games.pgn")] == [
        True
    ] * 2
    assert studio.store(named)[0]["turns"] == 4
    studio("import", "-", input=studio("export", "--all").stdout)
    assert len(studio.json("matches")) == 3
    assert files_holding(NAME, tmp_path / "data") == set()

    # A wrong guess at the name is answered as the right one is, and what remains is still compared.
    studio.store([{**named[0], "players": ["eve", "bo"]}])
    (line,) = studio.store([{**named[0], "players": [NAME, "eve"]}], status=1)
    assert "other players" in str(line["error"])


def test_proofs_from_before_and_after_both_hold(studio, tmp_path):
    match = studio.json("matches", "--player", NAME)[0]["match"]
    receipt, case, key = tmp_path / "receipt", tmp_path / "case", tmp_path / "key"
    receipt.write_text(studio("receipt", "sign", match).stdout)
    key.write_text(studio("key").stdout)
    effects = studio.json("effects")
    studio("erase", NAME)

    studio("receipt", "check", receipt)
    studio("verify", "--all")
    assert studio.json("effects") == effects
    studio("case", "export", match, "-o", case)
    assert NAME not in case.read_text()
    run("case", "verify", case, "--key", key, "--receipt", receipt)


def test_a_repeat_finishes_an_erasure_that_a_crash_cut_short(server, client):
    client.create("m", players=[NAME])
    client.ErasePlayer(player=NAME, skip_compaction=True)
    server.kill()
    assert files_holding(NAME, server.data) != set()
    assert Cli("--data", server.data).json("erase", NAME)[0]["matches"] == 0
    assert files_holding(NAME, server.data) == set()
