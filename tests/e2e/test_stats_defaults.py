"""With no options, `stats` counts like with like, and says what it leaves out."""

import csv
import io
import json
import random
import tarfile

import pytest
from cli import FOOLS_MATE, Cli, chess
from client import refusal
from harness import ROOT

LOG_ONLY = ["stats", "--game", "log-only"]
BIG = 6_000_000_000_000_000_000


@pytest.fixture
def cli(tmp_path):
    return Cli("--data", tmp_path / "store")


def holding(kind, source, stage=0, seat=0):
    return {"kind": kind, "source": source, "details": {"seat": seat, "stage": stage, "stacks": 1}}


def trigger(source, value=1, **details):
    return {"kind": "relic_effect", "source": source, "value": value, "details": details}


def logged(match, effects, winners=(), **header):
    """A log-only match that has ended: after one action, or with no `effects` after none."""
    lines = [{"game": "log-only", "match": match, "seats": 1} | header]
    if effects is not None:
        lines.append({"seat": 0, "action": {"effects": effects}})
    return [*lines, {"sender": "REFEREE", "end": {"reason": "DECLARED", "winners": list(winners)}}]


def add_script(cli, body):
    source = f"""return {{ name = "toy", seats = 1, profile = {{ power = 1 }},
        init = function() return {{ n = 0 }} end,
        legal_actions = function() return {{ {{ go = true }} }} end,
        apply = function(state, seat, action, ctx)
            {body}
            ctx.finish {{ winners = {{ 0 }} }}
        end }}"""
    return cli.json("rules", "add", "-", input=source)[0]["version"]


def toy(match, version, **header):
    return [{"game": "toy", "match": match, "version": version} | header, {"action": {"go": True}}]


def test_versions_profiles_and_bots_are_apart_unless_merged(cli):
    emit = 'ctx.emit { kind = "relic_effect", source = "orb", value = %d * ctx.profile.power }'
    old = add_script(cli, emit % 1)
    cli.store(toy("a", old), toy("b", old))
    (alone,) = cli.json("stats", "--game", "toy")
    assert not {"version", "profile_id", "bots"} & alone.keys()

    new = add_script(cli, emit % 10)
    cli.store(toy("c", new), toy("d", new, profile={"power": 10}))
    cli("simulate", "toy", "--matches", 3)
    lines = cli.json("stats", "--game", "toy")
    found = {(e["version"], e["default_profile"], e["bots"]): e["total_value"] for e in lines}
    assert found == {
        (old, True, False): 2,
        (new, True, False): 10,
        (new, False, False): 100,
        (new, True, True): 30,
    }
    assert f"played by bots, version {new}" in cli("stats", "--game", "toy").stdout
    scanned = cli.json("stats", "--game", "toy", "--since", "2000-01-01")
    assert [e["total_value"] for e in scanned] == [e["total_value"] for e in lines]

    for line in lines:
        group = ["--version", line["version"], "--profile-id", line["profile_id"]]
        group.append("--bots" if line["bots"] else "--no-bots")
        assert len(cli.json("facts", "matches", "--game", "toy", *group)) == line["matches"]

    (merged,) = cli.json("stats", "--game", "toy", "--merge")
    assert (merged["matches"], merged["total_value"]) == (7, 142)
    assert "blend several versions" in cli("stats", "--game", "toy", "--merge").stdout


def test_one_in_twenty_useless_relics_seems_to_matter(cli):
    dice, runs = random.Random(1), []
    for run in range(600):
        effects = []
        for stage, relic in enumerate(dice.sample(range(200), 30), 1):
            effects.append(holding("offered", f"k{relic}", stage))
            if dice.random() < 0.5:
                effects.append(holding("gained", f"k{relic}", stage))
        runs.append(logged(f"r{run}", effects, [0] if dice.random() < 0.5 else []))
    cli.store(*runs)
    gaps = [line["pick_advantage"] for line in cli.json(*LOG_ONLY)]
    assert len(gaps) == 200
    assert 4 <= sum(not gap["low"] <= 0 <= gap["high"] for gap in gaps) <= 14


def test_runs_with_no_action_are_left_out_and_counted(cli):
    played = [
        logged(f"{relic}{n}", [holding("gained", relic)], [0] * (n % 2))
        for relic in ["lamp", "rope"]
        for n in range(4)
    ]
    cli.store(*played, *(logged(f"idle{n}", None) for n in range(20)))
    for scan in [], ["--since", "2000-01-01"]:
        lines = cli.json(*LOG_ONLY, *scan)
        assert [line["start_advantage"]["difference"] for line in lines] == [0, 0]
        assert (lines[0]["matches"], lines[0]["matches_unplayed"]) == (8, 20)
    assert len(cli.json("facts", "matches", "--game", "log-only")) == 8
    assert "Left out: 20 matches that ended with no action." in cli(*LOG_ONLY).stdout


def test_open_runs_are_counted_until_they_end(server, client):
    cli = Cli("--server", server.address)
    for n in range(8):
        client.create(f"open{n}", "log-only", seats=1)
    assert "Left out: 8 matches still open." in cli(*LOG_ONLY).stderr

    cli.store(*(logged(f"won{n}", [trigger("lamp")], [0]) for n in range(2)))
    assert "Left out: 8 matches still open." in cli(*LOG_ONLY).stdout

    def counts(*options):
        (line,) = cli.json(*LOG_ONLY, *options)
        return line["matches"], line["matches_open"], line["matches_unplayed"]

    assert counts() == counts("--since", "2000-01-01") == (2, 8, 0)
    cli("end", "open0", "--reason", "abandoned")
    assert counts() == (2, 7, 1)
    cli("rebuild")
    assert counts() == (2, 7, 1)
    assert counts("--finished") == (2, 0, 1)


def test_it_waits_for_the_summaries(server):
    cli = Cli("--server", server.address)
    for count in range(1, 4):
        cli.store(logged(f"m{count}", [trigger("lamp")]))
        assert [line["matches"] for line in cli.json(*LOG_ONLY)] == [count]


def test_a_players_figures_are_of_their_own_seats(cli):
    def duel(n):
        ann, bo = n % 2, 1 - n % 2
        effects = [holding("gained", "lamp", seat=seat) for seat in (ann, bo)]
        effects += [holding("gained", "rope", seat=bo), trigger("rope")]
        effects += [trigger("lamp", 10, seat=ann), trigger("lamp", 1, seat=bo)]
        players = ["ann", "bo"] if ann == 0 else ["bo", "ann"]
        return logged(f"m{n}", effects, [ann], seats=2, players=players)

    cli.store(*map(duel, range(15)))
    assert "Seats that won: 100.0% of 15" in cli(*LOG_ONLY, "--player", "ann").stdout
    (lamp,) = cli.json(*LOG_ONLY, "--player", "ann")
    assert (lamp["total_value"], lamp["held"]["count"], lamp["held"]["sample"]) == (150, 15, 15)
    assert [line["triggers"] for line in cli.json(*LOG_ONLY, "--player", "bo")] == [15, 15]
    seats = cli.json("facts", "seats", "--game", "log-only", "--player", "bo")
    assert [(fact["seat"], fact["won"]) for fact in seats] == [
        (1 - n % 2, False) for n in range(15)
    ]


def test_an_effect_that_names_no_seat_is_that_of_the_seat_that_acted(cli):
    source = """return { name = "pair", seats = 2, init = function() return { n = 0 } end,
        legal_actions = function(state, seat) return { { stacks = 1 } } end,
        apply = function(state, seat, action, ctx)
            ctx.emit { kind = "gained", source = "lamp", details = { stacks = action.stacks } }
            ctx.emit { kind = "relic_effect", source = "lamp" }
            state.n = state.n + 1
            if state.n == 2 then ctx.finish { winners = { 1 } } end
        end }"""
    cli("rules", "add", "-", input=source)
    gains = [{"seat": 1, "action": {"stacks": 3}}, {"seat": 0, "action": {"stacks": 1}}]
    cli.store([{"game": "pair", "match": "m"}, *gains])
    lines = cli.json("stats", "--game", "pair", "--by", "stacks")
    assert [(e["stacks"], e["triggers"], e["held"]["count"]) for e in lines] == [
        (1, 1, 0),
        (3, 1, 1),
    ]


def test_every_kind_of_effect_is_listed(cli):
    def action(first):
        effects = [{"kind": f"k{n}", "source": f"s{n}"} for n in range(first, first + 100)]
        return {"seat": 0, "action": {"effects": effects}}

    header, end = logged("m", None)
    cli.store([header, *map(action, [0, 100, 200]), end])
    for scan in [], ["--since", "2000-01-01"]:
        listed = {(line["kind"], line["source"]) for line in cli.json(*LOG_ONLY, *scan)}
        assert listed == {(f"k{n}", f"s{n}") for n in range(300)}


def test_totals_past_64_bits_are_true(cli):
    emit = (
        f'ctx.emit {{ kind = "relic_effect", source = "joker", value = {BIG} * ctx.profile.power }}'
    )
    version = add_script(cli, f"{emit}; {emit}")
    cli.store(toy("a", version), toy("b", version))
    stats = ["stats", "--game", "toy"]
    assert cli.json(*stats)[0]["total_value"] == 4 * BIG
    assert f"{4 * BIG:,}" in cli(*stats).stdout
    (row,) = csv.DictReader(io.StringIO(cli(*stats, "--format", "csv").stdout))
    assert row["total_value"] == str(4 * BIG)

    assert cli.json("summary", "a")[0]["sources"][0]["total_value"] == 2 * BIG
    assert str(2 * BIG) in cli("summary", "a").stdout
    assert json.loads(cli("summary", "a", "--format", "jsonl").stdout)["total_value"] == 2 * BIG

    preview = ["preview", "--game", "toy", "--profile", "-"]
    patch = {"input": '{"power": -1}', "status": 1}
    (shift,) = cli.json(*preview, **patch)[-1]["sources"]
    assert (shift["before"]["total_value"], shift["after"]["total_value"]) == (4 * BIG, -4 * BIG)
    assert f"{4 * BIG:,} -> {-4 * BIG:,}" in cli(*preview, **patch).stdout


def test_the_match_that_the_first_release_pruned_stays_in_the_figures(cli, tmp_path):
    with tarfile.open(ROOT / "tests/releases/0.1.0/store.tar.gz") as archive:
        archive.extractall(tmp_path)

    def people():
        return cli("stats", "--game", "chess", "--origin", "imported").stdout

    # Besides it, people played one match that is void, one that is open, and a fork.
    before = people()
    assert before.startswith("1 match. Seats that won: 50.0% of 2")
    assert "1 pruned match" in before
    assert "Release 0.1.0 counted 1 of those" in before
    assert "Release 0.1.0" not in cli("stats", "--game", "relics").stdout
    assert "1 match still open" in before
    cli("rebuild")
    assert people() == before
    cli.store(chess("new", FOOLS_MATE))
    assert people().startswith("2 matches.")

    # The stored matches count once.
    stored, scanned = (
        [line | {"progress": None} for line in cli.json("stats", "--game", "relics", *scan)]
        for scan in ([], ["--since", "2000-01-01"])
    )
    assert stored == scanned != []


def test_the_first_releases_matches_have_pairs_with_no_further_step(cli, tmp_path):
    with tarfile.open(ROOT / "tests/releases/0.1.0/store.tar.gz") as archive:
        archive.extractall(tmp_path)
    stored, scanned = (
        [line | {"progress": None} for line in cli.json("stats", "--game", "relics", *options)]
        for options in (["--pairs"], ["--pairs", "--since", "2000-01-01"])
    )
    assert stored == scanned != []


def test_the_api_blends_only_when_it_is_asked_to(server, client):
    cli = Cli("--server", server.address)
    cli.store(chess("m", FOOLS_MATE), chess("bots", FOOLS_MATE, simulated=True))

    def groups(**fields):
        pages = client.QueryStats(filter={"game": "chess"}, wait=True, **fields)
        return [group.matches for page in pages for group in page.groups]

    assert "`split`" in refusal("INVALID_ARGUMENT", "INVALID_REQUEST", groups).message
    assert groups(split=True) == groups(by=["DIMENSION_ORIGIN"]) == [1, 1]
    assert groups(merge=True) == [2]


@pytest.mark.parametrize(("kind", "detail"), [("cast", "caster"), ("damage", "by")])
def test_a_constructs_player_is_credited_with_their_own_constructs_deeds(cli, kind, detail):
    cli("simulate", "constructs", "--matches", 1)
    header, *events = map(json.loads, cli("export", "--all").stdout.splitlines())
    cli.store([header | {"match": "m", "players": ["ann", "bo"]}, *events])
    seats = [e["details"][detail] // 3 for e in cli.json("effects", "--match", "m", "--kind", kind)]
    for seat, player in enumerate(["ann", "bo"]):
        lines = cli.json("stats", "--game", "constructs", "--kind", kind, "--player", player)
        assert sum(line["triggers"] for line in lines) == seats.count(seat) > 0
