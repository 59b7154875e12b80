"""Which version of chess a match gets, and a clock in a match file."""

import re

import pytest
from cli import Cli, chess

AURA = {
    "per_instance": [{"square": "c1", "aura": {"radius": 2, "affects": "ALLIES", "hp_bonus": 1}}]
}
CLOCK = {"clock": {"initial_ms": 60_000, "increment_ms": 1000}}


@pytest.fixture
def cli(tmp_path):
    return Cli("--data", tmp_path / "store")


def test_a_file_without_a_version_gets_the_oldest_that_will_do(cli):
    files = [
        chess("plain", ["e4"]),
        chess("aura", ["e4"], profile=AURA),
        chess("clock", ["e4"], setup=CLOCK),
        chess("asked", ["e4"], version="newest"),
    ]
    cli.store(*files)
    cli.json("import", "-", input="1. d4 1-0")
    assert [row["version"] for row in cli.json("matches")] == ["1", "2", "2", "2", "1"]
    assert [row["duplicate"] for row in cli.store(*files)] == [True] * 4
    cli("verify", "--all")


def test_an_aura_is_swapped_in_only_under_version_2(cli):
    swap = {"sender": "REFEREE", "propose": {"profile": AURA}}
    (refused,) = cli.store([*chess("old", []), swap], status=1)
    assert "created with version 2 of chess" in refused["error"]
    cli.store([*chess("new", [], version=2), swap, {"action": {"move": "e4"}}])
    assert "aura of the white bishop on c1" in cli("state", "new").stdout


def test_an_import_runs_out_the_clock_and_its_export_replays(cli, tmp_path):
    opening, first, second = chess("blitz", ["e4", "e5"], setup=CLOCK, expect={"finished": True})
    cli.store(
        [opening, first | {"at": "2026-03-01T10:00:00Z"}, second | {"at": "2026-03-01T10:00:10Z"}]
    )
    text = cli("state", "blitz").stdout
    assert "Black wins, timeout" in text
    assert "Clocks: White 0 s, Black 51 s" in text
    assert "{White loses on time} 0-1" in cli("export", "blitz", "--format", "pgn").stdout
    fresh = Cli("--data", tmp_path / "fresh")
    fresh("import", "-", input=cli("export", "blitz").stdout)
    assert fresh.json("state", "blitz") == cli.json("state", "blitz")


def test_a_pgn_export_has_the_time_control_and_the_clocks_of_the_rules(cli):
    opening, *moves = chess("blitz", ["e4", "e5", "Nf3"], setup=CLOCK)
    times = ["00", "10", "12.5"]
    timed = [move | {"at": f"2026-03-01T10:00:{s}Z"} for move, s in zip(moves, times, strict=True)]
    cli.store([opening, *timed], chess("untimed", ["e4", "e5"], setup=CLOCK))
    cli("fork", "blitz", "--id", "fork")

    pgn = cli("export", "blitz", "--format", "pgn").stdout
    assert '[TimeControl "60+1"]' in pgn
    assert re.findall(r"%clk (\S+)]", pgn) == ["0:01:00", "0:00:51", "0:00:58.5"]
    assert "%clk" not in cli("export", "untimed", "fork", "--format", "pgn").stdout


def test_a_summary_counts_what_custom_modifiers_heal_and_deal(cli):
    attacked = {"on": "ATTACKED"}
    profile = {
        "presets": ["piece-hp"],
        "custom": [
            attacked | {"name": "regen", "target": "SELF", "heal_milli": 500},
            attacked | {"name": "thorn", "target": "OTHER", "damage_milli": 300},
        ],
        "per_instance": [{"square": "d7", "modifiers": ["regen", "thorn"]}],
    }
    cli.store(chess("m", ["e4", "d5", "exd5"], profile=profile))
    (summary,) = cli.json("summary", "m")
    lost = {row["name"]: row["taken"] - row["healed"] for row in summary["fighters"]}
    pieces = cli.json("state", "m")[0]["state"]["pieces"]
    wounds = {piece["id"]: piece["max_hp_milli"] - piece["hp_milli"] for piece in pieces}
    assert (lost["d7"], lost.get("e2")) == (wounds["d7"], wounds["e2"]) == (500, 300)


def test_a_custom_modifier_cannot_break_a_line_of_the_drawing(cli):
    (refused,) = cli.store(chess("m", [], profile={"custom": [{"name": "a\nb"}]}), status=1)
    assert "control character" in refused["error"]
