"""`export --tables`, read back by DuckDB with no options."""

import csv

import pytest
from cli import FOOLS_MATE, Cli, chess
from recount import Tables, disagreements, figures_in
from season import holding
from test_segments import add_kiln, kiln


@pytest.fixture
def cli(tmp_path):
    return add_kiln(Cli("--data", tmp_path / "store"))


@pytest.fixture(scope="module")
def late(tmp_path_factory):
    """A fraction, a word and a stage come only after the 20,480 rows that DuckDB samples."""
    cli = Cli("--data", tmp_path_factory.mktemp("late") / "store")
    cli("rules", "add", "--log-only", "embers")
    dull = {
        "action": {
            "effects": [{"kind": "hit", "source": "7", "target": "2026-03-01", "value": 1}] * 100
        }
    }
    odd = [
        {"kind": "hit", "source": "lamp", "target": "ogre", "value": 0.25},
        holding("gained", "8", 0, 3),
    ]
    cli.store(
        [{"game": "embers", "match": "1"}, *[dull] * 210],
        [{"game": "embers", "match": "last"}, {"action": {"effects": odd}}],
    )
    return cli


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_a_column_has_the_type_of_all_its_rows(late, tmp_path, extension):
    late("export", "--tables", tmp_path, "--format", extension)
    query = """
      SELECT sum(value), sum(stage), count(DISTINCT source), count(DISTINCT nullif(target, '')),
        count(*)
      FROM effects JOIN seats USING (match, seat) JOIN matches USING (match)"""
    (found,) = Tables(tmp_path, extension).rows(query)
    assert found == (21_000.25, 3, 3, 2, 21_002)


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_undo_timers_and_matches_that_do_not_count_are_recounted_alike(cli, tmp_path, extension):
    def act(seat, second, **action):
        return {"seat": seat, "action": action, "at": f"2026-03-01T10:00:{second:02}Z"}

    header = {"game": "kiln", "seats": 3}
    cli.store(
        [
            header | {"match": "m"},
            act(2, 0, emit=[holding("gained", "coal", 2, 0), holding("gained", "log", 2, 0)]),
            act(1, 1, emit=[{"value": 100}, holding("gained", "coal", 1, 0)]),
            act(1, 2, undo=2),
            act(0, 3, timer="fuse", ms=1000, emit=[{"value": 0.5}]),
            act(0, 9, ranks=[2, 2, 1]),
        ],
        [header | {"match": "idle"}, {"sender": "REFEREE", "end": {"reason": "ABANDONED"}}],
        kiln("voided"),
    )
    cli("dispute", "open", "voided", "T-1")
    cli("dispute", "resolve", "voided", "T-1", "--verdict", "upheld", "--void")
    cli("export", "--tables", tmp_path / "out", "--format", extension)
    tables = Tables(tmp_path / "out", extension)
    assert tables.rows("SELECT match FROM matches WHERE counted") == [("m",)]
    assert tables.rows("SELECT seat, value, undone FROM effects WHERE kind = 'relic_effect'") == [
        (1, 100, True),
        (2, 0.5, False),
    ]
    lines = cli.json("stats", "--game", "kiln") + cli.json("stats", "--game", "kiln", "--pairs")
    assert disagreements(figures_in(lines), tables.recount()) == []


def test_a_players_name_stays_text_in_a_spreadsheet(cli, tmp_path):
    cli.store(chess("-m", FOOLS_MATE, players=["=1+1", 'a,"b"']))
    cli("export", "--tables", tmp_path)
    assert (tmp_path / "seats.csv").read_text().startswith("\ufeffmatch,")  # For Excel.
    with (tmp_path / "seats.csv").open(encoding="utf-8-sig") as table:
        rows = [(row["match"], row["player"], row["won"]) for row in csv.DictReader(table)]
    assert rows == [("'-m", "'=1+1", "false"), ("'-m", 'a,"b"', "true")]
    query = (
        "SELECT body->>'move' FROM events JOIN seats USING (match, seat) WHERE won ORDER BY turn"
    )
    assert len(Tables(tmp_path).rows(query)) == 2


def test_good_tables_survive_an_export_that_finds_nothing_or_misses_a_match(cli, tmp_path):
    cli.store(kiln("a"), kiln("b"))
    folder = tmp_path / "out"
    cli("export", "--tables", folder)
    good = {table.name: table.read_bytes() for table in folder.iterdir()}
    assert sorted(good) == ["effects.csv", "events.csv", "matches.csv", "seats.csv"]
    cli("export", "--tables", folder, "--game", "chess", status=1)
    cli("export", "a", "missing", "--tables", folder, status=1)
    assert {table.name: table.read_bytes() for table in folder.iterdir()} == good
