"""What is planted in a season is found, and every figure equals a recount in DuckDB."""

import csv
import io

import pytest
import season
from cli import Cli
from client import Client
from harness import Server
from recount import Tables, disagreements, figures_in
from test_read_costs import counter

GAME = ["--game", season.GAME]
MERGED = [*GAME, "--merge"]
MATCHES = 900


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("planted")) as server:
        season.store(Cli("--server", server.address), MATCHES, planted=True)
        yield server


@pytest.fixture(scope="module")
def cli(planted):
    return Cli("--server", planted.address)


@pytest.fixture(scope="module")
def tables(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    cli("export", "--tables", folder)
    return Tables(folder)


def leaves_out_zero(gap):
    return gap["low"] > 0 or gap["high"] < 0


@pytest.mark.parametrize("metric", ["win", "score", "rank"])
def test_the_synergy_is_the_only_finding(cli, metric):
    pairs = cli.json("stats", *MERGED, "--pairs", "--metric", metric)
    assert len(pairs) == 28
    assert [pair["sources"] for pair in pairs if pair["significant"]] == [season.SYNERGY]
    assert pairs[0]["progress"]["scanned"] == (metric != "win")
    synergy = pairs[0]["synergy"]
    assert synergy["high"] < 0 if metric == "rank" else synergy["low"] > 0
    if metric == "score":
        assert synergy["low"] < 15 < synergy["high"]


def test_the_table_of_pairs_names_the_finding(cli):
    text = cli("stats", *MERGED, "--pairs").stdout
    assert [line.split()[:3] for line in text.splitlines() if "stronger together" in line] == [
        ["bell", "+", "fan"]
    ]
    assert "28 pairs tested, and 1 finding at a false discovery rate of 5%." in text


def test_the_strong_class_stands_apart(cli):
    lines = cli.json("stats", *MERGED, "--by", "seat.class")
    wins = {line["segment"]["seat.class"]: line["wins"] for line in lines}
    assert wins.pop(season.STRONG_CLASS)["low"] > max(other["high"] for other in wins.values())
    assert wins["mage"]["low"] < wins["rogue"]["high"]
    assert wins["rogue"]["low"] < wins["mage"]["high"]


def test_the_patch_is_found_by_days_and_by_profiles(cli):
    scores = [*GAME, "--metric", "score"]
    by_days = cli.json("stats", *scores, "--compare", season.BEFORE, season.AFTER)
    change = {line["source"]: line["differences"]["start_advantage"] for line in by_days}
    assert min(change, key=lambda source: change[source]["difference"]) == season.PATCHED
    assert change[season.PATCHED]["high"] < -5

    days = {line["day"]: line["profile_id"] for line in cli.json("stats", *GAME, "--by", "day")}
    by_profiles = cli.json("stats", *GAME, "--compare", days["2026-03-01"], days["2026-03-06"])
    assert by_profiles[0]["progress"]["scanned"] is False
    (gem,) = [line for line in by_profiles if line["source"] == season.PATCHED]
    assert gem["differences"]["start_advantage"]["high"] < 0
    before, after = (gem[side]["start_advantage"]["difference"] for side in ("before", "after"))
    assert gem["differences"]["start_advantage"]["difference"] == pytest.approx(after - before)


def test_nothing_is_found_where_nothing_is_planted(tmp_path):
    cli = Cli("--data", tmp_path / "store")
    season.store(cli, 400, planted=False)
    pairs = cli.json("stats", *MERGED, "--pairs")
    assert sum("q_value" in pair for pair in pairs) == 28
    assert not any(pair["significant"] for pair in pairs)
    lines = cli.json("stats", *GAME, "--compare", season.BEFORE, season.AFTER)
    changes = [gap for line in lines for gap in line["differences"].values()]
    assert len(changes) == 80
    assert sum(map(leaves_out_zero, changes)) <= 8


CLASS = "s.labels->>'class'"
LEVEL = "(m.setup->>'ascension')::INT"
QUESTIONS = [
    ([], {}),
    (["--by", "seat.class"], {"by": CLASS}),
    (
        ["--metric", "score", "--by", "label.mode", "--where", "setup.ascension>=15"],
        {"metric": "score", "by": "m.labels->>'mode'", "where": f"{LEVEL} >= 15"},
    ),
    (
        [
            "--metric",
            "rank",
            "--by",
            "setup.ascension",
            "--where",
            "setup.ascension=5..15",
            "--where",
            "seat.class!=mage",
        ],
        {
            "metric": "rank",
            "by": LEVEL,
            "where": f"{LEVEL} BETWEEN 5 AND 15 AND ({CLASS}) != 'mage'",
        },
    ),
]


@pytest.mark.parametrize(("options", "sql"), QUESTIONS)
def test_every_figure_equals_a_recount(cli, tables, options, sql):
    lines = cli.json("stats", *MERGED, *options) + cli.json("stats", *MERGED, *options, "--pairs")
    recounted = tables.recount(**sql)
    assert len(recounted) > 500
    assert disagreements(figures_in(lines), recounted) == []


def test_both_sides_of_a_comparison_equal_a_recount(cli, tables):
    compare = ["stats", *GAME, "--compare", season.BEFORE, season.AFTER]
    lines = cli.json(*compare) + cli.json(*compare, "--pairs")
    before, after = (tables.recount(where=f"m.day {days} '2026-03-03'") for days in ("<=", ">"))
    assert disagreements(figures_in(line["before"] for line in lines), before) == []
    assert disagreements(figures_in(line["after"] for line in lines), after) == []
    for line in lines:
        source = line.get("source") or "+".join(line["sources"])
        assert len(line["differences"]) >= 6
        for name, change in line["differences"].items():
            key = ("", "" if name == "wins" else source, name)
            assert change["difference"] == pytest.approx(after[key] - before[key], abs=1e-9)


def test_a_pairs_figures_lead_to_their_seats(cli):
    scope = [*GAME, "--where", "seat.class=rogue", "--where", "label.mode=ranked"]
    (pair,) = [
        p
        for p in cli.json("stats", *scope, "--merge", "--pairs", "--source", "fan")
        if "bell" in p["sources"]
    ]
    for rate, figure, source, partner in [
        ("together", "together", "bell", "fan"),
        ("first_alone", "alone", "bell", "fan"),
        ("second_alone", "alone", "fan", "bell"),
        ("neither", "neither", "bell", "fan"),
    ]:
        facts = cli.json("facts", figure, *scope, "--source", source, "--partner", partner)
        assert (len(facts), sum(fact["won"] for fact in facts)) == (
            pair[rate]["sample"],
            pair[rate]["count"],
        )


def test_a_mean_leads_to_its_scores(cli):
    scope = [*GAME, "--source", "axe", "--metric", "score", "--where", "setup.ascension=20"]
    (axe,) = cli.json("stats", *scope, "--merge")
    scores = [fact["metric_value"] for fact in cli.json("facts", "held", *scope)]
    assert sum(scores) / len(scores) == pytest.approx(axe["held"]["rate"])


@pytest.mark.parametrize("options", [["--pairs"], ["--compare", season.BEFORE, season.AFTER]])
def test_a_flat_table_has_the_same_figures(cli, options):
    lines = cli.json("stats", *MERGED, *options)
    rows = list(
        csv.DictReader(io.StringIO(cli("stats", *MERGED, *options, "--format", "csv").stdout))
    )
    if options == ["--pairs"]:
        expected = [line["synergy"]["low"] for line in lines]
        found = [float(row["synergy_low"]) for row in rows]
    else:
        expected = [line["differences"]["held"]["low"] for line in lines]
        found = [float(row["held_difference_low"]) for row in rows if row["side"] == "after"]
    assert found == pytest.approx(expected, abs=1e-6)


SCAN = {"filter": {"game": season.GAME}, "segment_by": ["seat.class"], "merge": True}


def test_a_scan_shows_progress_and_folds_each_match_once(planted, cli):
    cli("stats", *GAME)
    before = counter(planted, "events_replayed")
    pages = list(Client(planted.channel).QueryStats(**SCAN, pairs=True))
    assert counter(planted, "events_replayed") - before == 2 * MATCHES
    counted = [page.progress.matches for page in pages]
    assert counted == sorted(counted)
    assert 0 < counted[0] < counted[-1] == MATCHES


def test_pairs_and_comparisons_fold_nothing(planted, cli):
    cli("stats", *GAME)
    before = counter(planted, "events_replayed")
    cli("stats", *GAME, "--pairs")
    cli("stats", *GAME, "--compare", season.BEFORE, season.AFTER)
    assert counter(planted, "events_replayed") == before
