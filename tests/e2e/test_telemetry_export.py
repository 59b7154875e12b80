"""Exports of effects and summaries, read back by Python and by DuckDB."""

import csv
import io
import json

import duckdb
import pytest
from cli import Cli

# Each source, and the cell that CSV must hold for it.
CELLS = {
    "=1+1": "'=1+1",
    "+1": "'+1",
    "-1": "'-1",
    "@sum": "'@sum",
    " =1": "' =1",
    "\t=1": "'\t=1",
    "'quoted": "''quoted",
    'a,"b"\nc': 'a,"b"\nc',
    "plain é": "plain é",
}
EXPORTS = [
    ["effects"],
    ["stats", "--game", "log-only", "--by", "day,profile"],
    ["summary", "--all"],
    ["facts", "triggers", "--game", "log-only", "--source", "lamp"],
]


@pytest.fixture(scope="module")
def cli(tmp_path_factory):
    """Odd text and new details come only after the 20,480 rows that DuckDB samples."""
    cli = Cli("--data", tmp_path_factory.mktemp("export") / "store")
    dull = {"action": {"effects": [{"kind": "relic_effect", "source": "lamp", "value": 1}] * 100}}
    odd = [
        {"kind": "relic_effect", "source": source, "value": -5, "details": {"note": source}}
        for source in CELLS
    ]
    end = {"sender": "REFEREE", "end": {"reason": "ABANDONED"}}
    header = {"game": "log-only", "match": "m"}
    cli.store([header, *[dull] * 210, {"action": {"effects": odd}}, end])
    return cli


@pytest.mark.parametrize("command", EXPORTS[:3], ids=lambda command: command[0])
def test_text_like_a_formula_stays_text(cli, command):
    rows = list(csv.DictReader(io.StringIO(cli(*command, "--format", "csv").stdout)))
    lines = list(map(json.loads, cli(*command, "--format", "jsonl").stdout.splitlines()))
    name = "name" if command[0] == "summary" else "source"
    value = "value" if command[0] == "effects" else "total_value"

    assert [list(row) for row in rows] == [list(line) for line in lines]
    odd = [(line[name], row) for line, row in zip(lines, rows, strict=True) if line[name] != "lamp"]
    assert {source: row[name] for source, row in odd} == CELLS
    assert {row[value] for _, row in odd} == {"-5"}


def test_an_empty_csv_still_has_its_header(cli):
    assert cli("effects", "--kind", "none", "--format", "csv").stdout.startswith("match,game,turn,")


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
@pytest.mark.parametrize("command", EXPORTS, ids=lambda command: command[0])
def test_duckdb_loads_an_export_with_no_options(cli, tmp_path, command, extension):
    path = tmp_path / f"export.{extension}"
    cli(*command, "-o", path)
    mark = "\ufeff" if extension == "csv" else ""  # For Excel.
    assert path.read_bytes().decode() == mark + cli(*command, "--format", extension).stdout
    value = "value" if command[0] in ("effects", "facts") else "total_value"
    query = f"CREATE TABLE t AS FROM '{path}'; SELECT sum({value}) FROM t"
    (total,) = duckdb.connect().execute(query).fetchone()
    assert total == 21_000 - (command[0] != "facts") * 5 * len(CELLS)
