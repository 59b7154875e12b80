"""Segments, conditions, metrics, pairs and comparisons: their edges, and their secrets."""

import pytest
from cli import Cli, jsonl
from client import act, payload, refusal, resign
from harness import ROOT
from season import holding
from test_prune import now
from tokens import KeyedServer

KILN = ["--game", "kiln"]
PLAY = {"emit": [holding("gained", "coal", 0, 0), holding("gained", "log", 0, 0)]}


def kiln(match, day="2026-03-01", scores=(3, 2, 1), **header):
    end = {"ranks": [1, 2, 3]} | ({"scores": scores} if scores else {})
    at = f"{day}T10:00:00Z"
    return [{"game": "kiln", "match": match, "seats": 3} | header, {"action": PLAY | end, "at": at}]


def add_kiln(cli):
    cli("rules", "add", ROOT / "tests/support/kiln.lua", "--no-check")
    return cli


@pytest.fixture
def cli(tmp_path):
    return add_kiln(Cli("--data", tmp_path / "store"))


def segments(cli, field, *options):
    lines = cli.json("stats", *KILN, "--source", "coal", "--by", field, *options)
    return [(line["segment"][field], line["matches"]) for line in lines]


def test_values_are_ordered_and_compared_as_numbers_or_as_text(cli):
    levels = [9, 10, 1.5, "high", None, 2**53 + 1]
    cli.store(*(kiln(f"m{i}", setup={"run": [{"level": v}]}) for i, v in enumerate(levels)))
    field = "setup.run[0].level"

    def where(test):
        return [value for value, _ in segments(cli, field, "--where", field + test)]

    assert where("!=x") == ["1.5", "9", "10", str(2**53 + 1), "high", ""]
    assert where("=1.5..10") == ["1.5", "9", "10"]
    assert where("=..9") == ["1.5", "9"]
    assert where("=10..") == ["10", str(2**53 + 1)]
    assert where("<10") == ["1.5", "9"]
    assert where(f">{2**53}") == [str(2**53 + 1)]
    assert where("=9.0") == ["9"]
    assert where(">a") == ["high"]
    assert where("=(none)") == [""]


@pytest.mark.parametrize("test", ["<>1", "=>1", "=<1", "===1"])
def test_a_mistyped_operator_is_refused(cli, test):
    cli.store(kiln("a", labels={"level": "1"}))
    assert "one of = !=" in cli("stats", *KILN, "--where", f"label.level{test}", status=2).stderr


@pytest.mark.parametrize("field", ["label.levle", "seat.clas", "setup.dept"])
def test_a_field_that_no_match_has_is_named(cli, field):
    cli.store(kiln("a", labels={"level": "1", "seat0.class": "mage"}, setup={"depth": 1}))
    for options in ["--where", f"{field}!=1"], ["--by", field]:
        assert f'has "{field}"' in cli("stats", *KILN, *options, status=1).stderr
    facts = cli("facts", "seats", *KILN, "--where", f"{field}=1", status=1)
    assert f'has "{field}"' in facts.stderr


def test_white_space_around_a_label_is_ignored(cli):
    cli.store(kiln("a", labels={"mode": " duel "}), kiln("b", labels={"mode": "duel"}))
    assert segments(cli, "label.mode", "--where", "label.mode=duel") == [("duel", 2)]


def test_a_label_is_equal_only_as_text(cli):
    cli.store(kiln("a", labels={"build": "1.1"}), kiln("b", labels={"build": "1.10"}))
    assert segments(cli, "label.build", "--where", "label.build=1.10") == [("1.10", 1)]


def test_a_segment_with_no_source_still_has_its_win_rate(cli):
    cli.store(kiln("m", labels={"seat0.class": "mage", "seat1.class": "monk"}))
    lines = cli.json("stats", *KILN, "--by", "seat.class")
    wins = {line["segment"]["seat.class"]: line["wins"]["count"] for line in lines}
    assert wins == {"mage": 1, "monk": 0, "": 0}


def test_a_match_without_the_metric_is_left_out_and_said_to_be(cli):
    cli.store(kiln("a", scores=[0.1, 0, 0]), kiln("b", scores=[0.2, 0, 0]), kiln("c", scores=None))
    (coal,) = cli.json("stats", *KILN, "--source", "coal", "--metric", "score")
    assert (coal["matches"], coal["matches_unmeasured"]) == (2, 1)
    assert coal["start_advantage"]["difference"] == pytest.approx(0.15)
    assert "1 match that ended with no score" in cli("stats", *KILN, "--metric", "score").stdout


def test_pairs_lose_a_voided_match_and_keep_a_pruned_one(cli):
    cli.store(kiln("kept"), kiln("voided"), kiln("pruned", labels={"old": "yes"}))

    def together():
        (pair,) = cli.json("stats", *KILN, "--pairs")
        return pair["together"]["sample"], pair["neither"]["sample"]

    assert together() == (3, 6)
    cli("dispute", "open", "voided", "T-1")
    cli("dispute", "resolve", "voided", "T-1", "--verdict", "upheld", "--void")
    assert together() == (2, 4)
    cli("prune", "--before", now(), "--label", "old=yes", "--yes")
    cli("rebuild")
    assert len(cli.json("matches")) == 2
    assert together() == (2, 4)


def test_a_match_with_too_many_sources_is_left_out_of_the_pairs(cli):
    hoard = kiln("hoard")
    hoard[1]["action"]["emit"] = PLAY["emit"] + [
        holding("gained", f"s{i}", 0, 0) for i in range(99)
    ]
    cli.store(kiln("m"), hoard)
    (pair,) = cli.json("stats", *KILN, "--pairs")
    assert (pair["together"]["sample"], pair["matches_unpaired"]) == (1, 1)
    assert len(cli.json("facts", "together", *KILN, "--source", "coal", "--partner", "log")) == 1


def test_versions_are_compared(cli):
    (old,) = [game["version"] for game in cli.json("rules", "list") if game["name"] == "kiln"]
    source = (ROOT / "tests/support/kiln.lua").read_text() + "-- Patched.\n"
    new = cli.json("rules", "add", "-", "--no-check", input=source)[0]["version"]
    cli.store(kiln("a", version=old), kiln("b", version=new), kiln("c", version=new))
    (coal,) = cli.json("stats", *KILN, "--source", "coal", "--compare", old, new)
    assert (coal["before"]["matches"], coal["after"]["matches"]) == (1, 2)
    for sides in ["..2001-01-01", "2001-01-02.."], ["2001-01-02..", "..2001-01-01"]:
        assert 'fits "..2001-01-01"' in cli("stats", *KILN, "--compare", *sides, status=1).stderr


def test_a_preview_takes_conditions(cli):
    cli.store(kiln("easy", setup={"level": 1}), kiln("hard", setup={"level": 20}))
    lines = cli.json("preview", *KILN, "--profile", "-", "--where", "setup.level>=15", input="{}")
    assert lines[-1]["matches"] == 1


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--by", "lable.mode"], "expected label.NAME, seat.NAME or setup.PATH"),
        (["--where", "setup.level"], "expected a field, one of"),
        (["--where", "setup.level>="], "has no value"),
        (["--where", "setup.level=9..1"], "ends before it begins"),
        (["--compare", "2026-03-01..2026-03-05", "2026-03-05.."], "could be on both sides"),
        (["--compare", "..2026-03-01", "2026-3-2.."], "expected a day"),
        (["--compare", "..2026-03-01"], "expected two sides"),
        (["--compare", "v1", "v2"], "v1"),
        (["--pairs", "--by", "stacks"], "whatever the stacks"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(cli, options, complaint):
    status = 2 if options[0] == "--where" else 1  # The command refuses it, or the service.
    done = cli("stats", *KILN, *options, status=status)
    assert complaint in done.stderr
    assert done.stdout == ""


def test_an_erased_label_leaves_every_segment(cli):
    cli.store(kiln("m", players=["ann-4417", "b", "c"], labels={"host": "ann-4417"}))
    cli.store(kiln("n", labels={"host": "bo"}))
    assert segments(cli, "label.host") == [("ann-4417", 1), ("bo", 1)]
    cli("erase", "ann-4417")
    assert segments(cli, "label.host") == [("bo", 1), ("", 1)]


@pytest.fixture
def studio(tmp_path):
    with KeyedServer(tmp_path, "--analyst-label", "seat0.class") as server:
        server.cli = lambda role, **claims: Cli(
            "--server", server.address, "--token", server.token(role, **claims)
        )
        labels = {
            "ip": "secret-ip",
            "mode": "ranked",
            "seat0.class": "mage",
            "seat1.class": "secret",
        }
        add_kiln(server.cli("admin")).store(
            kiln("shown", labels=labels, public_labels=["mode"], players=["secret-ann", "b", "c"]),
            kiln("private", labels={"mode": "secret-mode"}),
        )
        yield server


def test_an_analyst_segments_only_by_the_labels_that_they_may_see(studio):
    analyst = studio.cli("analyst")
    assert segments(studio.cli("support"), "label.mode") == [("ranked", 1), ("secret-mode", 1)]
    assert segments(analyst, "label.mode") == [("ranked", 1), ("", 1)]
    lines = analyst.json("stats", *KILN, "--by", "seat.class")
    assert {line["segment"]["seat.class"] for line in lines} == {"mage", ""}

    # A right guess, a wrong one and a label that no match has are all answered alike.
    for test in ["label.ip=secret-ip", "label.ip=wrong", "label.none=x"]:
        for command in ["stats"], ["facts", "matches"]:
            refused = analyst(*command, *KILN, "--where", test, "--json", status=1)
            assert (refused.stdout, "--analyst-label" in refused.stderr) == ("", True)
        preview = ["preview", *KILN, "--profile", "-", "--where", test]
        assert analyst.json(*preview, input="{}", status=1)[-1]["matches"] == 0
    assert segments(analyst, "label.mode", "--where", "label.mode=secret-mode") == []

    forged = {"filter": {"game": "kiln"}, "scope": {"label_access": {"private_labels": ["ip"]}}}
    refusal(
        "PERMISSION_DENIED",
        "NOT_ALLOWED",
        lambda: list(studio.as_("analyst").QueryStats(**forged, segment_by=["label.ip"])),
    )


def test_a_setup_that_is_in_play_shows_in_no_segment_count_or_table(studio, tmp_path):
    backend = studio.as_("backend")
    studio.cli("admin").store(kiln("past", setup={"boss": "ogre"}))
    for match in ("ended", "live"):
        backend.create(match, "kiln", seed="daily", setup=payload({"boss": "secret-boss"}))
    backend.append("ended", act(0, 1, PLAY | {"ranks": [1]}))
    analyst = studio.cli("analyst")

    def told(guess):
        pages = studio.as_("analyst").QueryStats(
            filter={"game": "kiln"}, scope={"where": [{"field": "setup.boss", "value": guess}]}
        )
        facts = analyst.json("facts", "matches", *KILN, "--where", f"setup.boss={guess}")
        return [(len(page.groups), page.matches_open) for page in pages if page.done], facts

    assert told("secret-boss") == told("wrong") == ([(0, 2)], [])
    assert segments(analyst, "setup.boss") == [("ogre", 1), ("", 2)]
    assert "Left out 2 matches" in analyst("export", "--tables", tmp_path / "out").stderr
    assert "secret" not in "".join(table.read_text() for table in (tmp_path / "out").iterdir())

    backend.append("live", resign(0, 1))
    assert segments(analyst, "setup.boss") == [("ogre", 1), ("secret-boss", 1), ("", 2)]


def test_an_open_challenges_runs_show_in_no_segment_pair_or_table(studio, tmp_path):
    admin, analyst = studio.cli("admin"), studio.cli("analyst")
    admin.store(kiln("past", setup={"boss": "ogre"}))
    admin("challenge", "create", "daily", *KILN, "--setup", "-", input='{"boss": "secret-boss"}')
    run = {"emit": [holding("gained", name, 0, 0) for name in ("coal", "secret-relic")]}
    lines = [{"game": "kiln", "players": ["ann"]}, {"action": run | {"ranks": [1], "scores": [1]}}]
    admin("import", "-", "--challenge", "daily", input=jsonl(lines))

    def shown():
        analyst("export", "--tables", tmp_path / "out")
        texts = [(tmp_path / "out" / name).read_text() for name in ("matches.csv", "effects.csv")]
        for question in (["--pairs"], ["--by", "setup.boss"], ["--metric", "score"]):
            texts.append(analyst("stats", *KILN, *question).stdout)
        return ["secret" in text for text in texts]

    assert shown() == [False] * 5
    admin("challenge", "close", "daily")
    assert shown() == [True] * 5
