"""What each command prints, and its exit status."""

import json
import os
import re
import resource
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import grpc
import pytest
from cli import DUEL, FOOLS_MATE, FOOLS_MATE_BOARD, Cli, chess, jsonl, run
from harness import Server
from scoresheet.v1 import determinism_service_pb2, determinism_service_pb2_grpc

THREE_GAMES = """[White "ann"]
[Black "bo"]

1. f3 e5 (1... d5) 2. g4 Qh4# 0-1

[White "cy"]

1. e4 e5
2. Ke3 Nc6 *

[White "di"]

1. d4 d5 1/2-1/2
"""


@pytest.fixture
def cli(tmp_path):
    return Cli("--data", tmp_path / "store")


@pytest.fixture(scope="module", params=["--data", "--server"])
def stocked(request, tmp_path_factory):
    """Three matches for tests that only read, reached in each of the two ways."""
    server = Server(tmp_path_factory.mktemp("stocked"))
    direct = Cli("--data", server.data)
    direct.store(
        chess("mate", FOOLS_MATE, players=["ann", "bo"], labels={"round": "3"}),
        chess("open", ["e4"], players=["cy", "ann"]),
        DUEL,
    )
    if request.param == "--data":
        yield direct
    else:
        with server:
            yield Cli("--server", server.address)


def write(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def commands_under(*words):
    """Every command that help leads to."""
    listing = run(*words, "--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (\S+)", listing, re.MULTILINE):
        yield " ".join([*words, name])
        yield from commands_under(*words, name)


def test_the_help_of_every_command_has_an_example():
    commands = list(commands_under())
    assert {"import", "profile open"} <= set(commands)
    for command in commands:
        assert f"Example:\n  scoresheet {command}" in run(*command.split(), "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "Usage"),
        ("rules", "catalogue"),
        ("dance now", 'no command "dance"'),
        ("--json matches", "options follow the command"),
        ("replay m n", 'too many: "n"'),
        ("matches --server localhost", "HOST:PORT"),
        ("state", "MATCH"),
        ("state m --turn -1", "whole number"),
        ("state m --seat 0 --spectator", "excludes"),
        ("matches --data a --server 127.0.0.1:1", "excludes"),
        ("matches --label round", "NAME=VALUE"),
        ("export --all --format csv", "jsonl or pgn"),
        ("verify", "--all"),
        ("serve", "--data"),
    ],
)
def test_a_mistake_in_the_arguments_is_named(arguments, complaint):
    assert complaint in run(*arguments.split(), status=2).stderr


@pytest.mark.parametrize(
    "command", ["serve --data", "simulate chess --data", "backup", "export --all --tables"]
)
def test_a_url_is_not_taken_for_a_folder(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = run(*command.split(), "postgres://me:hunter2@127.0.0.1/db", status=2).stderr
    assert "not a URL" in said
    assert "hunter2" not in said
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("command", ["matches", "replay m --follow", "simulate chess", "import -"])
def test_an_unreachable_server_says_what_to_do(server, command):
    server.stop()
    gone = Cli("--server", server.address)
    message = gone(*command.split(), input=THREE_GAMES, status=2).stderr
    assert server.address in message
    assert "scoresheet serve" in message


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("matches", 2),
        ("state m", 2),
        ("replay m", 2),
        ("effects", 2),
        ("verify --all", 2),
        ("export --all", 2),
        ("profile list", 2),
        ("import no-such-file.pgn", 2),
        ("simulate no-such-game", 1),
        ("rules list", 0),
    ],
)
def test_reading_or_failing_early_makes_no_store(cli, tmp_path, command, status):
    cli(*command.split(), status=status)
    assert os.listdir(tmp_path) == []


def test_import_refuses_one_game_with_its_place_and_stores_the_others(cli, tmp_path):
    pgn = write(tmp_path / "club.pgn", THREE_GAMES)
    first, second, third = cli.json("import", pgn, status=1)
    assert (first["index"], first["turns"], third["index"], third["turns"]) == (1, 4, 3, 2)
    assert "error" not in first
    assert (second["index"], second["reason"]) == (2, "REASON_ILLEGAL_EVENT")
    assert second["error"].startswith(f"{pgn}: line 9, move 2. Ke3: ")
    assert [line["match"] for line in cli.json("matches")] == [first["match"], third["match"]]


def test_import_counts_what_it_stored_and_left_out(cli, tmp_path):
    pgn = write(tmp_path / "club.pgn", THREE_GAMES)
    done = cli("import", pgn, status=1)
    assert "Stored 2 matches (6 turns)" in done.stdout
    assert "1 match: variations" in done.stderr
    assert "\r" not in done.stderr, "progress is for terminals"
    assert "2 were already there" in cli("import", pgn, status=1).stdout


def test_import_warns_when_the_rules_contradict_the_files_result(cli):
    done = cli("import", "-", "--json", input="1. f3 e5 2. g4 Qh4# 1-0")
    assert json.loads(done.stdout)["outcome"]["winners"] == [1]
    assert "warning: standard input: line 1" in done.stderr
    assert "warning" not in cli("import", "-", input="1. f3 e5 2. g4 Qh4# 0-1").stderr


def test_a_file_without_matches_is_a_finding(cli, tmp_path):
    assert "no match" in cli("import", write(tmp_path / "empty.pgn", ""), status=1).stderr


def test_import_goes_on_past_a_missing_file(cli, tmp_path):
    one = write(tmp_path / "one.jsonl", jsonl(chess("one", [])))
    two = write(tmp_path / "two.jsonl", jsonl(chess("two", [])))
    lines = cli.json("import", one, tmp_path / "missing", two, status=2)
    assert [(line["index"], line["match"]) for line in lines] == [(1, "one"), (2, "two")]


def test_import_answers_for_a_source_that_pauses_before_a_request_is_full(cli):
    with cli.start("import", "-") as importing:
        importing.process.stdin.writelines(jsonl(chess(f"m{i}", FOOLS_MATE)) for i in range(501))
        importing.process.stdin.flush()
        assert [importing.next()["index"] for _ in range(500)] == list(range(1, 501))


def test_import_takes_more_files_than_may_be_open_at_once(cli, tmp_path):
    files = [write(tmp_path / f"{i}.jsonl", jsonl(chess(f"m{i}", []))) for i in range(700)]
    limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (512, 512))
    assert len(cli.json("import", *files, preexec_fn=limit)) == 700


def test_a_match_larger_than_a_request_is_stored_whole_or_refused_at_its_line(cli):
    turns = 200_000  # Over 4 MiB.
    long = [
        {"game": "runes", "match": "long", "seed": "s"},
        *[{"action": {"flag": {"row": 1, "col": 1}}}] * turns,
    ]
    (refused,) = cli.store([*long, {"action": {"reroll": {}}}], status=1)
    assert f"line {turns + 2}:" in refused["error"]
    assert cli.json("matches") == []
    assert cli.store(long)[0]["turns"] == turns


def test_export_gives_the_same_digests_in_another_store(stocked, cli, tmp_path):
    stocked("export", "--all", "-o", tmp_path / "all.jsonl")
    cli("import", tmp_path / "all.jsonl")
    states = stocked.json("state", "mate", "open", "duel")
    assert len({state["digest"] for state in states}) == 3
    assert cli.json("state", "mate", "open", "duel") == states


def test_export_writes_pgn_and_names_what_pgn_cannot_hold(stocked):
    done = stocked("export", "duel", "mate", "--format", "pgn", status=1)
    assert "1. f3 e5 2. g4 Qh4# 0-1" in done.stdout
    assert "duel" in done.stderr


def test_a_failed_export_leaves_the_old_file(stocked, tmp_path):
    old = write(tmp_path / "games.pgn", "precious")
    stocked("export", "no-such-match", "-o", old, status=1)
    assert old.read_text() == "precious"
    assert os.listdir(tmp_path) == ["games.pgn"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ["mate", "open", "duel"]),
        ("--game relics", ["duel"]),
        ("--player ann", ["mate", "open"]),
        ("--player ann --open", ["open"]),
        ("--label round=3 --origin imported", ["mate"]),
        ("--origin live", []),
    ],
)
def test_matches_filters(stocked, options, expected):
    assert [line["match"] for line in stocked.json("matches", *options.split())] == expected


def test_matches_prints_zero_values_and_a_table(stocked):
    (duel,) = stocked.json("matches", "--game", "relics")
    assert (duel["game"], duel["turns"], duel["finished"]) == ("relics", 5, False)
    assert stocked("matches", "--finished").stdout == (
        "MATCH  GAME   ORIGIN    TURNS  OUTCOME                  PLAYERS\n"
        "mate   chess  imported      4  seat 1 wins (checkmate)  ann vs bo\n"
        "1 match.\n"
    )


def test_state_is_the_games_own_message_at_the_turn_asked(stocked):
    (start,) = stocked.json("state", "mate", "--turn", 0, "--legal")
    assert (start["match"], start["turn"], len(start["legal_actions"])) == ("mate", 0, 20)
    assert all("move" in action for action in start["legal_actions"])
    (end,) = stocked.json("state", "mate", "--legal")
    assert (end["state"]["fen"].split()[0], end["legal_actions"]) == (FOOLS_MATE_BOARD, [])
    assert "bo wins (checkmate)" in stocked("state", "mate").stdout


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("open", True),
        ("open --seat 0", False),
        ("open --spectator", False),
        ("mate --seat 0", False),
        ("revealed --seat 0", True),
        ("revealed --seat 0 --as-played", False),
    ],
)
def test_a_digest_is_for_auditors_unless_the_match_is_revealed(cli, arguments, shown):
    cli.store(chess("open", ["e4"]), chess("mate", FOOLS_MATE))
    cli.store(chess("revealed", FOOLS_MATE, reveal=True))
    assert ("digest" in cli.json("state", *arguments.split())[0]) == shown


def test_state_goes_on_past_a_match_that_it_cannot_show(stocked):
    lines = stocked.json("state", "nobody", "open", "mate", "--turn", 2, status=1)
    assert [line["match"] for line in lines] == ["mate"]


def test_inspect_names_the_source_of_a_bonus(cli):
    entry = {"color": "white", "piece": "knight", "range_bonus": 1, "hp_bonus": 2}
    cli.store(chess("m", [], profile={"presets": ["piece-hp"], "per_type": [entry]}))
    (line,) = cli.json("state", "m", "--inspect", "b1")
    sources = [part["source"] for each in line["attributes"] for part in each["sources"]]
    assert "white knights" in sources
    assert "white knights" in cli("state", "m", "--inspect", "b1").stdout


def test_replay_is_one_line_an_event(stocked):
    events = stocked.json("replay", "duel")
    assert [event["turn"] for event in events] == [1, 2, 3, 4, 5]
    assert events[0]["action"] == {"start_battle": {}}
    assert "safeguard_prism" in [effect["source"] for effect in events[4]["effects"]]
    assert re.search(r"4  bo: .*Qh4#", stocked("replay", "mate").stdout)


def test_effects_are_flat_with_numbers_as_numbers(stocked):
    (prism,) = stocked.json("effects", "--kind", "relic_effect", "--source", "safeguard_prism")
    assert [prism[key] for key in ["match", "turn", "target", "value"]] == ["duel", 5, "ada", 150]
    assert (prism["details"]["stacks"], prism["details"]["ready_at_turn"]) == (1, 9)
    assert stocked("effects", "--game", "chess", "--kind", "relic_effect").stdout == "0 effects.\n"


def test_verify_counts_what_it_compared(stocked):
    (totals,) = stocked.json("verify", "--all")
    assert (totals["matches"], totals["events"], totals["failed"]) == (3, 10, 0)
    assert "1 match and 4 events" in stocked("verify", "mate").stdout


@pytest.fixture
def failing_verifier():
    """A stand-in service that finds one fault, since no command can damage a store."""

    class Verifier(determinism_service_pb2_grpc.DeterminismServiceServicer):
        def Verify(self, request, context):
            fault = {"match": "m", "turn": 33, "last_turn": 64, "reason": "the chain is broken"}
            step = determinism_service_pb2.VerifyResponse
            yield step(failures=[fault], matches=1, events=70, failed=1)
            yield step(matches=2, events=90, failed=1, done=True)

    server = grpc.server(ThreadPoolExecutor(1))
    determinism_service_pb2_grpc.add_DeterminismServiceServicer_to_server(Verifier(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield Cli("--server", f"127.0.0.1:{port}")
    server.stop(None).wait()


def test_verify_prints_each_failure_before_the_totals(failing_verifier):
    failure, totals = failing_verifier.json("verify", "--all", status=1)
    assert failure == {"match": "m", "turn": 33, "last_turn": 64, "reason": "the chain is broken"}
    assert (totals["matches"], totals["events"], totals["failed"]) == (2, 90, 1)
    assert failing_verifier("verify", "--all", status=1).stdout == (
        "MATCH      TURN  WHAT IS WRONG\n"
        "m      33 to 64  the chain is broken\n"
        "FAILED: 1 of 2 matches (90 events compared).\n"
    )


def test_verifying_nothing_is_no_pass(stocked):
    assert "Nothing was checked" in stocked("verify", "--all", "--player", "zed", status=1).stderr


def test_simulate_plays_the_same_matches_for_the_same_seed(cli):
    first = cli.json("simulate", "relics", "--matches", 3, "--seed", "a")
    assert [(line["index"], line["duplicate"]) for line in first] == [(i, False) for i in (1, 2, 3)]
    again = cli.json("simulate", "relics", "--matches", 4, "--seed", "a")
    assert [line["duplicate"] for line in again] == [True, True, True, False]
    assert not cli.json("simulate", "relics", "--matches", 1, "--seed", "b")[0]["duplicate"]
    assert len(cli.json("matches", "--origin", "simulated", "--finished")) == 5


def test_simulate_ends_with_a_table_of_outcomes(cli):
    table = cli("simulate", "chess", "--matches", 2, "--max-turns", 3).stdout.splitlines()[-2:]
    assert table == ["OUTCOME  MATCHES   SHARE  MEAN TURNS", "open           2  100.0%         3.0"]


def test_simulate_takes_a_setup_and_a_profile_with_a_bom(cli, tmp_path):
    setup = write(tmp_path / "setup.json", DUEL[0]["setup"])
    profile = write(tmp_path / "profile.json", '\ufeff{"safeguard_prism":{"shield_percent":20}}')
    cli("simulate", "relics", "--matches", 1, "--setup", setup, "--profile", profile)
    assert cli.json("effects", "--kind", "relic_effect")[0]["value"] == 200


def test_rules_lists_the_games_and_describes_a_stack(stocked):
    games = {(line["name"], line["version"]) for line in stocked.json("rules", "list")}
    assert games >= {("chess", "1"), ("relics", "1")}
    entries = {e["id"]: e for e in stocked.json("rules", "catalogue", "relics", "--stacks", 3)}
    assert "45%" in entries["safeguard_prism"]["description"]


def test_validate_names_the_problem_and_can_fix_it(cli, tmp_path):
    profile = write(tmp_path / "p.json", {"safeguard_prism": {"threshold_percent": 900}})
    report = cli("profile", "validate", "relics", profile, status=1).stdout
    assert "error: safeguard_prism.threshold_percent" in report
    cli("profile", "validate", "relics", profile, "--fix", "-o", profile)
    assert json.loads(profile.read_text())["safeguard_prism"]["threshold_percent"] == 100
    assert cli.json("profile", "validate", "relics", profile)[0]["valid"]


def test_a_profile_goes_from_one_library_to_another_by_link(cli, tmp_path):
    profile = write(tmp_path / "big.json", {"safeguard_prism": {"shield_percent": 20}})
    cli("profile", "save", "relics", profile)
    link = cli("profile", "share", "big").stdout.strip()
    other = Cli("--data", tmp_path / "other")
    other("profile", "open", link, "--save", "gift")
    shown = other("profile", "show", "gift").stdout
    assert json.loads(shown)["safeguard_prism"]["shield_percent"] == 20
    assert other("profile", "open", link).stdout == shown


def test_profiles_are_starred_and_deleted(cli, tmp_path):
    cli("profile", "save", "relics", write(tmp_path / "p.json", {}), "--name", "plain")
    for command, stars in [("star", [True]), ("unstar", [False]), ("delete", [])]:
        cli("profile", command, "plain")
        assert [line["starred"] for line in cli.json("profile", "list")] == stars
    assert "plain" in cli("profile", "show", "plain", status=1).stderr


@pytest.mark.parametrize("command", ["matches", "state m", "replay m", "matches --json"])
def test_a_players_name_cannot_steer_the_terminal(cli, command):
    cli.store(chess("m", ["e4"], players=["Réti\x1b[2J\x9b\u202e", "bo"]))
    output = cli(*command.split()).stdout
    assert "[2J" in output
    assert not set(output) & set("\x1b\x9b\u202e")


def test_the_demo_runs_and_leaves_nothing_behind(tmp_path):
    output = run("demo", cwd=tmp_path, env={**os.environ, "TMPDIR": str(tmp_path)}).stdout
    assert "Morphy wins (checkmate)" in output
    assert "safeguard_prism" in output
    assert os.listdir(tmp_path) == []
