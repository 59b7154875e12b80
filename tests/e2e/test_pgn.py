"""Published games go through a running server, with pgn-extract as the judge of their positions."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE_S, PROGRAM, ROOT, Server

DATA = Path(os.environ.get("TEST_DATA_DIR", ROOT.parent / "shared/data")) / "pgn"
PGN_EXTRACT = shutil.which("pgn-extract", path=f"{os.environ['PATH']}:/usr/games")

# How many games each file's publisher gives it.
GAMES = {
    "annotated_linares_2002.pgn": 42,
    "chess960_cutechess.pgn": 4,
    "engine_redqueen.pgn": 270,
    "lichess_32games.pgn": 32,
    "long_nikolic_arsovic_1989.pgn": 1,
    "morphy_bom.pgn": 211,
    "odds_games.pgn": 32,
    "otb_club_cup_2018.pgn": 900,
    "twic_232games.pgn": 232,
}

needs_judge = pytest.mark.skipif(not PGN_EXTRACT, reason="pgn-extract is not installed")


@pytest.fixture
def other_server(tmp_path):
    (tmp_path / "other").mkdir()
    with Server(tmp_path / "other") as running:
        yield running


@pytest.fixture(params=GAMES)
def published(request):
    if not (DATA / request.param).exists():
        pytest.skip("the published games are absent")
    return DATA / request.param


def run(server, *arguments, status=0):
    command = [PROGRAM, *arguments, "--server", server.address]
    done = subprocess.run(command, capture_output=True, timeout=PATIENCE_S, check=False)
    assert done.returncode == status, done.stderr.decode()
    return done.stdout


def rows(server, *arguments, status=0):
    return [
        json.loads(row) for row in run(server, *arguments, "--json", status=status).splitlines()
    ]


def import_published(server, path):
    if path.name == "odds_games.pgn":
        return rows(server, "import", path, "--encoding", "latin1", status=1)
    return rows(server, "import", path)


def stored(imported):
    return [row["match"] for row in imported if "error" not in row]


def export(server, matches, form, folder):
    path = folder / f"export.{form}"
    path.write_bytes(run(server, "export", *matches, "--format", form))
    return path


def comparable(fen):
    """Programs differ on naming an en passant square that no pawn can use, and on how they name
    the rooks that may castle in Chess960."""
    board, side, castling, _, quiet_moves, number = fen.split()
    rights = (sum(map(str.isupper, castling)), sum(map(str.islower, castling)))
    return board, side, rights, quiet_moves, number


def positions(server, matches):
    return [comparable(row["state"]["fen"]) for row in rows(server, "state", *matches)]


def judged_positions(path):
    """Where each game ends. pgn-extract leaves out a game with a null move in its main line."""
    command = [PGN_EXTRACT, "-s", "-F", "-C", "-V", "-N", "-w100000", path]
    text = subprocess.run(command, capture_output=True, check=True).stdout.decode("latin-1")
    return [comparable(fen) for fen in re.findall(r'\{ "([^"]+)" \}', text)]


@needs_judge
def test_every_legal_game_ends_where_pgn_extract_says(server, published):
    imported = import_published(server, published)
    assert [row["index"] for row in imported] == list(range(1, GAMES[published.name] + 1))

    errors = [str(row["error"]) for row in imported if "error" in row]
    null_move_lines = (672, 720) if published.name == "odds_games.pgn" else ()
    for error, line in zip(errors, null_move_lines, strict=True):
        assert re.search(f"line {line}, .* null move", error)

    assert positions(server, stored(imported)) == judged_positions(published)


@needs_judge
def test_a_pgn_export_imports_to_the_same_positions(server, other_server, published, tmp_path):
    matches = stored(import_published(server, published))
    path = export(server, matches, "pgn", tmp_path)
    copies = stored(rows(other_server, "import", path))

    assert positions(other_server, copies) == positions(server, matches) == judged_positions(path)
    assert run(other_server, "export", *copies, "--format", "pgn") == path.read_bytes()
    assert stored(rows(server, "import", path)) == matches


def test_a_match_file_gives_the_same_digests_in_another_store(
    server, other_server, published, tmp_path
):
    matches = stored(import_published(server, published))
    assert (
        stored(rows(other_server, "import", export(server, matches, "jsonl", tmp_path))) == matches
    )

    states = rows(server, "state", *matches)
    assert len(states) == len(matches)
    assert all(row["digest"] for row in states)
    assert rows(other_server, "state", *matches) == states


def test_every_game_keeps_its_digests_in_another_store(server, other_server, tmp_path):
    games = sorted({row["name"] for row in rows(server, "rules", "list")} - {"log-only"})
    assert "chess" in games
    matches = []
    for game in games:
        matches += stored(rows(server, "simulate", game, "--matches", "2", "--seed", "files"))
    path = export(server, matches, "jsonl", tmp_path)
    rows(other_server, "import", path)

    assert rows(other_server, "state", *matches) == rows(server, "state", *matches)
    assert run(other_server, "export", *matches, "--format", "jsonl") == path.read_bytes()


def test_the_documented_match_file_imports_with_its_swap(server, other_server, tmp_path):
    path = tmp_path / "example.jsonl"
    path.write_text(
        re.search(r"```json\n(.*?)```", (ROOT / "docs/reference/files.md").read_text(), re.S)[1]
    )
    assert [(row["match"], row["turns"]) for row in rows(server, "import", path)] == [("m1", 2)]

    rows(other_server, "import", export(server, ["m1"], "jsonl", tmp_path))
    assert rows(other_server, "state", "m1") == rows(server, "state", "m1")
    assert [row["swapped"] for row in rows(other_server, "matches")] == [True]
    assert stored(rows(server, "import", tmp_path / "export.jsonl")) == ["m1"]


def test_an_illegal_move_is_refused_with_its_place(server, tmp_path):
    path = tmp_path / "club.pgn"
    path.write_text('[Event "a"]\n\n1. e4 e5\n2. Nf3 Nf3 *\n\n[Event "b"]\n\n1. d4 *\n')
    refused, taken = rows(server, "import", path, status=1)
    assert "club.pgn" in str(refused["error"])
    assert "line 4, move 2... Nf3" in str(refused["error"])
    assert taken["turns"] == 1


def test_an_export_holds_no_private_label_but_a_pgn_files_own_tags(server, client, tmp_path):
    labels = {"Event": "Cup", "IP": "192.0.2.7", "cheat_watch": "yes"}
    client.create("live", labels=labels, public_labels=["Event"])
    client.ForkMatch(match="live", fork="fork")
    offline = {"spec": {"game": "chess", "labels": labels, "public_labels": ["Event"]}}
    list(client.ImportMatches([{"matches": [offline]}]))
    (tmp_path / "in.pgn").write_text('[Event "Open"]\n[WhiteElo "2100"]\n\n1. e4 1-0\n')
    run(server, "import", tmp_path / "in.pgn")

    def tags(*options):
        text = run(server, "export", "--all", "--format", "pgn", *options).decode()
        return [text.count(value) for value in ('"Cup"', '"2100"', "192.0.2.7", "cheat_watch")]

    assert tags() == [3, 1, 0, 0]
    assert tags("--all-labels") == [3, 1, 3, 3]
