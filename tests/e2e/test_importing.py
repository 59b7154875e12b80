"""An import stores what the file means, or refuses and says why."""

import json

import pytest
from cli import FOOLS_MATE, Cli, chess, run
from harness import ROOT

NIM = (ROOT / "examples/lua/nim.lua").read_text()


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


@pytest.fixture
def elsewhere(tmp_path):
    return Cli("--data", tmp_path / "elsewhere")


def test_names_are_never_guessed_at(cli, tmp_path):
    path = tmp_path / "club.pgn"
    path.write_text('[Event "T"]\n[White "Петров"]\n\n1. e4 1-0\n', encoding="cp1251")
    [refused] = cli.json("import", path, status=1)
    assert "line 2" in refused["error"]
    assert "--encoding" in refused["error"]
    assert "no encoding" in cli("import", path, "--encoding", "runic", status=2).stderr

    cli("import", path, "--encoding", "windows-1251")
    assert cli.json("matches")[0]["players"][0] == "Петров"


def test_one_bad_byte_garbles_nothing_beside_it(cli, tmp_path):
    path = tmp_path / "input"
    path.write_bytes('[White "José"] 1. e4 {'.encode() + b"\xe9} 1-0\n")
    cli("import", path)
    path.write_bytes('{"game":"chess","players":["José","'.encode() + b'\xe9"]}\n')
    assert "--encoding" in cli.json("import", path, status=1)[0]["error"]
    assert [match["players"] for match in cli.json("matches")] == [["José", ""]]


def test_a_script_in_utf16_is_the_same_version(tmp_path):
    def version(encoding):
        (tmp_path / "nim.lua").write_text(NIM, encoding=encoding)
        line = run("rules", "check", tmp_path / "nim.lua", "--matches", 1, "--json").stdout
        return json.loads(line)["version"]

    assert version("utf-16") == version("utf-8")


def test_a_clock_is_read_as_the_time_control_shows(cli):
    def clock(tags):
        [stored] = cli.json("import", "-", input=tags + "\n1. e4 {[%clk 1:30]} *\n")
        return cli.json("replay", stored["match"])[-1]["action"].get("clock_ms")

    assert clock('[TimeControl "5400+30"]') == 5_400_000
    assert clock('[TimeControl "90"]') == 90_000
    assert clock('[Event "?"]') is None


def test_a_double_forfeit_is_not_castling(cli):
    game = '[Result "0-0"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 0-0\n'
    [stored] = cli.json("import", "-", input=game)
    assert (stored["turns"], stored["outcome"]["winners"]) == (6, [])


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ('[Result "1-0"]\n[PlyCount "40"]\n\n1. e4 e5 2. Nf3 Nc6', "cut short"),
        ('[Result "1-0"]\n\n1. e4 e5 0-1', "the Result tag says 1-0"),
    ],
)
def test_a_game_whose_end_is_in_doubt_is_refused(cli, game, cause):
    assert cause in cli.json("import", "-", input=game, status=1)[0]["error"]
