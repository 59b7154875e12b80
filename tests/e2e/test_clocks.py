"""A four-player game with a turn clock, leavers, places and undo, wherever a match shows."""

import json
import time

import pytest
from cli import FOOLS_MATE, Cli, chess, jsonl, run
from client import AUDITOR, Client, act, payload, refusal, resign
from databases import Postgres, Stateless, make_key, wait_until
from test_evidence import export, verified

# Passing the coal on scores 1.5. Whoever leaves, or holds it when the clock runs out, takes the
# worst place that is left. With `hurry`, the next seat has only that many milliseconds.
COAL = """
local function pass(state, ctx, ms)
  repeat state.holder = (state.holder + 1) % 4 until state.ranks[state.holder + 1] == 0
  ctx.set_timer("turn", ms or ctx.profile.turn_ms, "all")
end

local function drop(state, seat, ctx)
  state.ranks[seat + 1], state.left = state.left, state.left - 1
  ctx.eliminate(seat)
  if seat == state.holder then pass(state, ctx) end
  if state.left > 1 then return end
  state.ranks[state.holder + 1] = 1
  if ctx.profile.swap_last then
    for i, rank in ipairs(state.ranks) do state.ranks[i] = rank > 2 and 7 - rank or rank end
  end
  ctx.finish { ranks = state.ranks, scores = state.scores, detail = "last one in" }
end

return {
  name = "coal",
  seats = 4,
  profile = { turn_ms = 60000, swap_last = false },
  init = function(setup, ctx)
    ctx.set_timer("turn", setup.hurry or ctx.profile.turn_ms, "all")
    return { holder = 0, left = 4, ranks = { 0, 0, 0, 0 }, scores = { 0, 0, 0, 0 }, now = 0 }
  end,
  apply = function(state, seat, action, ctx)
    if action.undo then return ctx.retract(action.undo) end
    if action.timer then return ctx.set_timer(action.timer, 1) end
    if action.effects then
      for _, effect in ipairs(action.effects) do ctx.emit(effect) end
      return
    end
    if seat ~= state.holder then ctx.reject("you do not hold it") end
    state.scores[seat + 1], state.now = state.scores[seat + 1] + 1.5, ctx.now
    ctx.emit { kind = "burn", source = "coal", seat = seat, value = 1.5, text = "It glows!",
               visible_to = "all" }
    pass(state, ctx, action.hurry)
  end,
  on_timer = function(state, name, ctx)
    if name ~= "turn" then error("no such timer") end
    drop(state, state.holder, ctx)
  end,
  on_leave = function(state, seat, reason, ctx) drop(state, seat, ctx) end,
  view = function(state) return state end,
  legal_actions = function(state, seat)
    return seat == state.holder and state.scores[seat + 1] == 0 and { { pass = true } } or {}
  end,
}
"""
RANKS, SCORES = [1, 3, 4, 2], [3, 0, 0, 1.5]
PLAYERS = ["ann", "bo", "cy", "di"]


def at(second):
    return f"2026-03-01T10:{second // 60:02}:{second % 60:02}Z"


def opening(match, **fields):
    return {"game": "coal", "match": match, "at": at(0), **fields}


def add_coal(cli):
    cli("rules", "add", "-", "--no-check", input=COAL)
    return cli


def digests(cli, match):
    return [event["digest"] for event in cli.json("replay", match)]


def kinds(client, match):
    return [event.WhichOneof("body") for event in client.events(match, viewer=AUDITOR)]


@pytest.fixture
def cli(server):
    return add_coal(Cli("--server", server.address))


@pytest.fixture
def other(tmp_path):
    return add_coal(Cli("--data", tmp_path / "other"))


@pytest.fixture
def played(cli, client):
    """Match "m": cy resigns, bo runs out of time, ann and di play on, and then di goes away."""
    client.create("m", "coal", players=PLAYERS)
    client.append("m", resign(2, 1), act(0, 1, {"hurry": 20}))
    wait_until(lambda: "timer" in kinds(client, "m"))
    client.append("m", act(3, 1, {}), act(0, 2, {}))
    away = {"reason": "END_REASON_ABANDONED"}
    client.append("m", {"seat": 3, "sender": "SENDER_REFEREE", "number": 1, "end": away})


def test_the_others_play_on_to_four_places(played, cli, client):
    assert kinds(client, "m") == ["leave", "action", "timer", "action", "action", "leave"]
    outcome = client.GetMatch(match="m").match.outcome
    assert (outcome.winners, outcome.ranks, outcome.scores) == ([0], RANKS, SCORES)
    assert cli.json("verify", "m")[-1]["events"] == 6


def test_an_export_imports_to_the_same_digests_and_reports(played, cli, client, other):
    reports = [{"turn": turn, "seat": seat, "hash": "h"} for turn in (1, 3, 6) for seat in (0, 3)]
    client.ReportViews(match="m", reports=reports)
    text = cli("export", "m").stdout
    other("import", "-", input=text)
    assert digests(other, "m") == digests(cli, "m")
    assert other("export", "m").stdout == text
    assert cli.json("import", "-", input=text)[0]["duplicate"]


def test_a_fork_keeps_its_clock_in_an_export_and_a_case_file(played, cli, client, other, tmp_path):
    cli("fork", "m", "--turn", 4, "--id", "f")
    assert digests(cli, "f") == digests(cli, "m")[:4]
    client.append("f", act(0, 2, {}), resign(0, 3))
    other("import", "-", input=cli("export", "f").stdout)
    assert digests(other, "f") == digests(cli, "f")
    for store in (cli, other):
        assert verified(*export(store, tmp_path, "f"))["outcome"]["ranks"] == [2, 3, 4, 1]


def test_its_case_file_gives_the_places_leaves_and_timers(played, cli, tmp_path):
    arguments = export(cli, tmp_path, "m")
    assert arguments[0].read_text().startswith('{"scoresheet_case":2}\n')
    verdict = verified(*arguments)
    assert (verdict["outcome"]["ranks"], verdict["outcome"]["scores"]) == (RANKS, SCORES)
    assert verdict["leaves"] == [
        {"turn": 1, "seat": 2, "reason": "END_REASON_RESIGNED", "sent_by": "seat 2"},
        {"turn": 6, "seat": 3, "reason": "END_REASON_ABANDONED", "sent_by": "referee"},
    ]
    assert (verdict["timers_fired"], verdict["timers_dropped"]) == (1, 0)
    assert "seat 3 at turn 6 (abandoned), sent by the referee" in (
        run("case", "verify", *arguments).stdout
    )


def test_only_a_match_that_needs_format_2_gets_it(cli, tmp_path):
    cli.store(chess("plain", FOOLS_MATE, at=at(0)), chess("ranked", ["e4"]))
    cli("end", "ranked", "--reason", "declared", "--ranks", "2,1")
    for match, version in (("plain", 1), ("ranked", 2)):
        arguments = export(cli, tmp_path, match)
        assert arguments[0].read_text().startswith(f'{{"scoresheet_case":{version}}}\n')
        assert verified(*arguments)["outcome"]["winners"] == [1]


def test_the_commands_show_it_to_people(played, cli):
    def lines(*arguments):
        return [" ".join(line.split()) for line in cli(*arguments).stdout.splitlines()]

    places = {"1 0 ann 3", "2 3 di 1.5", "3 1 bo 0", "4 2 cy 0"}
    story = {"1 seat 2 resigns", '3 timer "turn" runs out', "It glows!", "Seat 1 is eliminated."}
    assert story | places <= set(lines("replay", "m", "--brief"))
    assert places <= set(lines("state", "m"))
    state = lines("state", "m", "--turn", 2)
    assert state[-2] == "Seat 2 is eliminated."
    assert state[-1].startswith('Timer "turn" has 0.02 s to run from here, until 20')
    assert "seat 0 wins (last one in), ranks 1 3 4 2, scores 3 0 0 1.5" in cli("matches").stdout
    assert places | {"1 leave seat 2 resigns", "3 elimination Seat 1 is eliminated."} <= set(
        lines("explain", "m")
    )
    assert "Turn 3 of 6 was sent by the server" in cli("explain", "m", "--turn", 3).stdout
    assert "1. It glows!" in lines("explain", "m", "--turn", 4)
    assert places <= set(lines("explain", "m", "--turn", 6))


def test_simulate_and_import_report_the_places(cli):
    # The bots each pass once, and then run out of time in turn.
    lines = [" ".join(line.split()) for line in cli("simulate", "coal").stdout.splitlines()]
    assert lines[1].endswith("seat 3 wins (last one in), ranks 4 3 2 1, scores 1.5 1.5 1.5 1.5")
    assert lines[-4:] == ["0 4.00 1.50", "1 3.00 1.50", "2 2.00 1.50", "3 1.00 1.50"]


def test_support_may_end_a_match_with_places(cli, client, other):
    client.create("m", "coal")
    assert "is not a rank" in cli("end", "m", "--ranks", "1,x", status=2).stderr
    assert "one for each of 4 seats" in cli("end", "m", "--scores", "1,2", status=1).stderr
    (ended,) = cli.json("end", "m", "--ranks", "3,1,1,4", "--scores", "-0.5,9,9,-2")
    assert (ended["outcome"]["winners"], ended["outcome"]["scores"]) == ([1, 2], [-0.5, 9, 9, -2])
    (imported,) = other.json("import", "-", input=cli("export", "m").stdout)
    assert imported["outcome"] == ended["outcome"]


def test_a_dropped_timer_is_exported_and_shows_in_the_verdict(cli, client, other, tmp_path):
    client.create("m", "coal")
    client.append("m", act(0, 1, {"timer": "broken"}))
    wait_until(lambda: "timer" in kinds(client, "m"))
    cli("end", "m")
    other("import", "-", input=cli("export", "m").stdout)
    assert digests(other, "m") == digests(cli, "m")
    assert "1 DROPPED" in run("case", "verify", *export(cli, tmp_path, "m")).stdout


def test_a_report_line_follows_leaves_and_the_timers_that_were_put_in(cli, client):
    report = {"seat": 3, "report": {"hash": "h"}}
    lines = [
        opening("m"),
        report,
        {"seat": 1, "end": {"reason": "RESIGNED"}, "at": at(5)},
        report,
        {"seat": 2, "action": {}, "at": at(70)},
        report,
    ]
    for _ in range(2):
        cli.store(lines)
        reports = client.ListReports(match="m", viewer=AUDITOR).reports
        assert [report.turn for report in reports] == [0, 1, 3]
    misplaced = [{"after_events": 1, "hash": "h"}]
    refusal(
        "INVALID_ARGUMENT",
        "INVALID_REQUEST",
        lambda: client.ReportViews(match="m", reports=misplaced),
    )


def test_a_view_after_a_timer_is_judged_at_its_turn(played, cli, client):
    seen = {"holder": 3, "left": 2, "ranks": [0, 3, 4, 0], "scores": [1.5, 0, 0, 0]}
    seen["now"] = cli.json("state", "m", "--turn", 2)[0]["state"]["now"]
    client.ReportViews(match="m", reports=[{"turn": t, "view": json.dumps(seen)} for t in (3, 4)])
    assert cli.json("desync", "m", status=1)[0]["turn"] == 4


def test_a_refused_upload_is_kept_with_the_turn_that_it_had_reached(cli):
    late = {"seat": 0, "action": {}, "at": at(70)}
    leave = {"seat": 1, "end": {"reason": "RESIGNED"}, "at": at(5)}
    cli.store([opening("m", players=PLAYERS), leave, late], status=1)
    (attempt,) = cli.json("attempts", "--player", "ann")
    assert (attempt["events"], attempt["turn"]) == (1, 2)
    assert "seat 0 is eliminated" in attempt["error"]["message"]


def test_an_upload_in_chunks_keeps_its_start(cli):
    moves = [{"seat": i % 4, "action": {"pad": "x" * 60_000}, "at": at(7)} for i in range(80)]
    cli.store([opening("m"), *moves])
    assert cli.json("state", "m")[0]["state"]["now"] == 7000


def test_explain_marks_a_turn_that_was_taken_back_until_that_is_undone(cli):
    loot = [{"kind": "gained", "source": "tongs"}, {"kind": "death", "target": "imp"}]
    lines = [opening("m"), *({"action": a} for a in [{"effects": loot}, {"undo": 1}, {}])]

    def explained():
        first, third = (cli.json("explain", "m", "--turn", t)[0] for t in (1, 3))
        return first.get("retracted_at_turn"), third["idle"], cli.json("explain", "m")

    cli.store(lines)
    by, held, (death, retraction) = explained()
    assert (by, held, death["retracted_at_turn"]) == (2, [], 2)
    assert (retraction["turn"], retraction["kind"]) == (2, "KIND_RETRACTION")

    # So long that the answer comes from what was stored beside a snapshot.
    cli.store([*lines, {"action": {"undo": 2}}, *[{"action": {"effects": []}}] * 300])
    for _ in range(2):
        by, _, (death, *_, tongs) = explained()
        assert (by, "retracted_at_turn" in death, tongs["gained_at_turn"]) == (None, False, 1)
        (last,) = cli.json("explain", "m", "--turn", 304)
        assert [relic["source"] for relic in last["idle"]] == ["tongs"]
        assert cli.json("explain", "m", "--turn", 2)[0]["retracted_at_turn"] == 4


def test_a_preview_sees_other_places_and_another_clock(played, cli, tmp_path):
    def preview(patch, *options, status=1):
        (tmp_path / "patch.json").write_text(jsonl([patch]))
        arguments = ["--match", "m", "--profile", tmp_path / "patch.json", *options]
        return cli.json("preview", *arguments, status=status)[0]

    placed = preview({"swap_last": True})
    assert placed["verdict"] == "PREVIEW_VERDICT_OUTCOME_CHANGED"
    assert placed["patched_outcome"]["ranks"] == [1, 4, 3, 2]
    hurried = preview({"turn_ms": 1})
    assert (hurried["field"], hurried["verdict"]) == (
        "@timers.turn",
        "PREVIEW_VERDICT_SAME_OUTCOME",
    )
    assert preview({"turn_ms": 1}, "--ignore", "@timers", status=0)["diverged"] == 0


def test_a_timer_that_came_due_during_an_outage_fires_once(server, cli, client):
    made = client.create("m", "coal", setup=payload({"hurry": 2000})).match
    server.kill()
    time.sleep(2)
    back_ms = time.time() * 1000
    assert made.started_at.ToMilliseconds() + 2000 <= back_ms
    server.start()
    wait_until(lambda: kinds(Client(server.channel), "m"))
    server.restart()
    client = Client(server.channel)
    client.append("m", act(1, 1, {}))
    timer, _ = client.events("m", viewer=AUDITOR)
    assert (timer.timer.name, timer.at.ToMilliseconds() > back_ms) == ("turn", True)


def test_of_two_servers_exactly_one_fires_each_timer(tmp_path):
    key, matches = make_key(tmp_path), [str(number) for number in range(100)]
    with Postgres() as postgres:
        url = postgres.new_database()
        with Stateless(tmp_path / "a", url, key) as a, Stateless(tmp_path / "b", url, key) as b:
            add_coal(a.cli)
            clients = [a.client, b.client]
            for match in matches:
                clients[int(match) % 2].create(match, "coal", profile=payload({"turn_ms": 100}))
            wait_until(lambda: not clients[0].ListMatches(filter={"finished": False}).matches)
            for match in matches:
                assert kinds(clients[1], match) == ["timer"] * 3
            assert b.cli.json("verify", "--all")[-1]["events"] == 300
            assert "error" not in a.log.read_text() + b.log.read_text()
