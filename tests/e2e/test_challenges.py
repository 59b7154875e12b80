"""Challenges: what an upload may hold, and who may read it."""

import json
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest
from challenges import (
    MORE,
    NOON,
    PATCHED,
    SAY,
    Studio,
    board,
    open_daily,
    say,
    stored_matches,
    upload,
)
from cli import Cli, jsonl, run
from client import Client, code_of, payload, refusal
from databases import Stateless, make_key, wait_until
from harness import PATIENCE_S, ROOT
from test_disclosure import version_of
from tokens import bearing


@pytest.fixture
def studio(tmp_path):
    with Studio(tmp_path) as server:
        yield server


def test_a_player_uploads_a_run_and_a_retry_uses_no_try(studio, tmp_path):
    ops, ann = studio.operator(), studio.device("ann")
    studio.as_("admin").AddRuleset(source=SAY.encode())
    (tmp_path / "double.json").write_text('{"worth": 2}')
    create = ["challenge", "create", "daily", "--game", "say", "--tries", "2"]
    create += ["--profile", tmp_path / "double.json"]
    (created,), (again,) = ops.json(*create), ops.json(*create)
    assert again == created | {"duplicate": True}
    assert "other terms" in ops(*create, "--lowest", status=1).stderr

    (terms,) = ann.json("challenge", "show", "daily")
    assert (terms["seed"], terms["profile"]) == (created["seed"], {"worth": 2})
    stated = {"seed": terms["seed"], "profile": {"worth": 2.0}, "players": ["ann"], "seats": 1}
    first, retry = ann.store(say(5), say(5, **stated))
    assert (first["score"], first["duplicate"]) == (10, False)
    assert retry == first | {"index": 2, "duplicate": True}
    assert ann.json("challenge", "show", "daily")[0]["tries_left"] == 1
    worse, third = ann.store(say(4), say(9), status=1)
    assert (worse["score"], third["reason"]) == (8, "REASON_LIMIT_EXCEEDED")

    (place,) = ann.json("leaderboard", "daily", "--around", "ann")
    assert (place["rank"], place["player"], place["score"]) == (1, "ann", 10)
    assert place["match"] == first["match"]
    assert len(ops.json("matches", "--label", "challenge=daily")) == 2
    assert ops.json("verify", "--all")[-1]["passed"]

    ops("challenge", "close", "daily")
    assert ann.store(say(5))[0]["duplicate"]
    assert "is closed" in studio.device("bo").store(say(6), status=1)[0]["error"]
    assert [line["state"] for line in ops.json("challenge", "list")] == ["CHALLENGE_STATE_CLOSED"]


TAMPERINGS = {
    "players: the token is not for": say(1, players=["bo"]),
    "players: a run has one": say(1, players=["ann", "bo"]),
    "labels:": say(1, labels={"tier": "gold"}),
    "match: the service": say(1, match="mine"),
    "seed: it is not": say(1, seed="lucky"),
    "seed: it is not that": say(1, raw_seed="00" * 32),
    "setup: it is not": say(1, setup={"patience": 9}),
    "profile: it is not": say(1, profile={"worth": 100}),
    "version: challenge": say(1, version=version_of(PATCHED)),
    "game: challenge": say(1, game="runes"),
    "seats: it is not": say(1, seats=2),
    "swaps: it is not": say(1, swaps="SEATS"),
    "solo: it is not": say(1, solo=True),
    "reveal: it is not": say(1, reveal=True),
    "simulated:": say(1, simulated=True),
    "parent:": say(1, parent={"match": "m", "turn": 1}),
    "voided:": say(1, voided=True),
    "only for challenge": say(1, challenge="weekly"),
    "result:": [{"game": "say", "result": {"reason": "DECLARED", "scores": [99]}}],
    "sender: a run holds": [{"game": "say"}, {"sender": "REFEREE", "action": {"say": 1}}],
    "none of the referee's": [
        {"game": "say"},
        MORE,
        {"end": {"reason": "DECLARED", "scores": [99]}},
    ],
    "end: a run may only": [{"game": "say"}, {"end": {"reason": "RESIGNED", "scores": [99]}}],
    "may only resign": [{"game": "say"}, MORE, {"sender": "SEAT", "end": {"reason": "AGREED"}}],
    "may not swap": [{"game": "say"}, {"propose": {"profile": {"worth": 9}}}, MORE],
    "timer: the server": [{"game": "say"}, {"timer": {"name": "silence", "dropped": True}}, MORE],
    "report:": [*say(1), {"sender": "REFEREE", "report": {"hash": "h"}}],
    "no seat 1": [{"game": "say"}, {"seat": 1, "action": {"say": 1}}],
    "does not end": [{"game": "say"}, MORE],
    "saw scores [2], but the rules give [1]": say(1, expect={"scores": [2]}),
    "in the future": [{"game": "say"}, {"action": {"say": 1}, "at": "2999-01-01T00:00:00Z"}],
    'timer "silence" came due': [
        {"game": "say", "at": NOON},
        {"action": {"say": 1}, "at": "2026-03-01T12:10:00Z"},
    ],
}


def test_a_run_is_the_same_whichever_client_spells_it(client, server):
    open_daily(client, tries=1)
    lines = [
        {"game": "say", "challenge": "daily", "players": ["ann"]},
        {"action": {"word": [], "say": 5.0}},
    ]
    (by_command,) = Cli("--server", server.address).store(lines)
    (as_json,) = upload(client, ("ann", 5))
    assert (as_json.match, as_json.duplicate) == (by_command["match"], True)


def test_each_tampering_is_refused_with_its_cause_and_stores_nothing(studio):
    admin, ann = studio.as_("admin"), studio.device("ann")
    open_daily(admin, tries=1)
    admin.AddRuleset(source=PATCHED.encode())
    for cause, line in zip(TAMPERINGS, ann.store(*TAMPERINGS.values(), status=1), strict=True):
        assert cause in line["error"]
    assert not admin.ListMatches().matches
    assert board(admin) == []
    assert not admin.ListAttempts(player="bo").attempts

    # Each is kept whole, but with the token's player and challenge. The rest are refused alike.
    kept = studio.operator()("attempts", "--player", "ann", "--export").stdout
    again = ann.json("import", "-", input=kept, status=1)
    for cause, line in zip(TAMPERINGS, again, strict=True):
        if cause.startswith(("players", "only for challenge")):
            assert line["score"] == 1
        else:
            assert cause in line["error"]


def test_a_refused_upload_that_staff_import_again_stays_within_its_token(studio):
    admin, ops = studio.as_("admin"), studio.operator()
    open_daily(admin, tries=2)
    open_daily(admin, challenge="weekly")
    studio.device("mallory").store(say(1, players=["ann"]), say(2, challenge="weekly"), status=1)
    ops("import", "-", input=ops("attempts", "--player", "mallory", "--export").stdout)
    assert [place[1:3] for place in board(admin)] == [("mallory", 2)]
    assert studio.player("ann").GetChallenge().tries_left == 2

    for games in (["chess"], ["chess", "runes"]):
        upload(studio.as_("backend", games=games), ("bo", 3), challenge="weekly")
    kept = ops("attempts", "--player", "bo", "--export", status=1).stdout
    assert "is for say" in ops("import", "-", input=kept, status=1).stderr
    assert board(admin, challenge="weekly") == []


def test_a_backend_that_forwards_a_run_gets_the_same_checks(client, server):
    open_daily(client)
    cli = Cli("--server", server.address)
    runs = [say(1), say(2, players=["ann"], seed="lucky"), say(3, players=["ann"], challenge="x")]
    text = "".join(map(jsonl, [*runs, say(4, players=["ann"])]))
    lines = cli.json("import", "-", "--challenge", "daily", input=text, status=1)
    for line, cause in zip(lines, ["needs its player", "seed:", "the file says"], strict=False):
        assert cause in line["error"]
    assert board(client) == [(1, "ann", 4, lines[3]["match"])]


def test_a_device_s_times_neither_outlast_the_challenge_nor_choose_the_day(client, server):
    open_daily(client, setup=payload({"patience": 10**9}))
    cli = Cli("--server", server.address)

    def lasting(until, status):
        opening = {"game": "say", "challenge": "daily", "players": ["ann"], "at": NOON}
        return cli.store([opening, {"action": {"say": 1}, "at": until}], status=status)[0]

    assert "lasts 86400 s" in lasting("2026-03-02T12:00:00Z", 1)["error"]
    assert lasting("2026-03-01T12:30:00Z", 0)["score"] == 1

    client.CloseChallenge(challenge="daily")
    figures = ["stats", "--game", "say"]
    assert "1 match" in cli(*figures).stdout
    assert "1 match" not in cli(*figures, "--last-day", "2026-03-01").stdout


def test_expect_holds_an_ordinary_import_and_runs_out_its_clock(client, server):
    client.AddRuleset(source=SAY.encode())
    cli = Cli("--server", server.address)
    wrong = [{"finished": False}, {"scores": [3]}, {"turns": 2}]
    refused = cli.store(*[say(2, seed="s", expect=expect) for expect in wrong], status=1)
    assert [line["error"].split("expect: the client saw ")[1] for line in refused] == [
        "finished false, but the rules give true",
        "scores [3], but the rules give [2]",
        "turns 2, but the rules give 1",
    ]
    assert not client.ListMatches().matches
    silent = [{"game": "say", "seed": "s", "at": NOON, "expect": {"finished": True}}, MORE]
    stored, retry = cli.store(silent, silent)
    assert (stored["outcome"]["scores"], stored["turns"], retry["duplicate"]) == ([-1], 2, True)


def test_the_seed_waits_for_the_opening_and_the_others_runs_for_the_close(studio):
    admin, ann, bo = studio.as_("admin"), studio.player("ann"), studio.player("bo")
    open_daily(admin, challenge="later", seed="s", opens_at={"seconds": int(time.time()) + 600})
    early = studio.player("ann", "later")
    assert not early.GetChallenge().challenge.HasField("seed")
    assert "not open until" in upload(early, ("ann", 1), challenge="")[0].error.message

    open_daily(admin)
    admin.create("chess")
    mine, theirs = upload(ann, ("ann", 1))[0].match, upload(bo, ("bo", 2))[0].match
    admin.ForkMatch(match=theirs, turn=0, fork="fork")
    spectator = studio.as_("spectator")

    def readable(client):
        matches = (mine, theirs, "fork", "chess")
        return [match for match in matches if code_of(client.GetState, match=match) == "OK"]

    assert (readable(ann), readable(spectator)) == ([mine], ["chess"])
    assert [match.match for match in spectator.ListMatches().matches] == ["chess"]
    assert board(ann) == board(spectator) == [(1, "bo", 2, theirs), (2, "ann", 1, mine)]
    denied = [
        lambda: ann.GetChallenge(challenge="later"),
        lambda: ann.append(mine),
        lambda: list(ann.ImportMatches([{"matches": [{"continues": True}]}])),
        ann.ListMatches,
        lambda: board(studio.as_("spectator", games=["chess"])),
        lambda: list(admin.ExportCase(match=mine)),
    ]
    for call in denied:
        refusal("PERMISSION_DENIED", "NOT_ALLOWED", call)

    admin.CloseChallenge(challenge="daily")
    assert readable(ann) == [mine, theirs]


@pytest.mark.parametrize("opens_in_s", [0, 600])
def test_a_closed_challenge_is_secret_again_while_another_has_its_seed(studio, opens_in_s):
    admin, ann, ops = studio.as_("admin"), studio.player("ann"), studio.operator()
    open_daily(admin, seed="s")
    mine, theirs = (result.match for result in upload(admin, ("ann", 1), ("bo", 2)))
    admin.CloseChallenge(challenge="daily")
    open_daily(
        admin, challenge="next", seed="s", opens_at={"seconds": int(time.time()) + opens_in_s}
    )
    ops.store(say(3, match="copy", seed="s"), [{"game": "say", "match": "half", "seed": "s"}, MORE])
    admin.create("live", "say", seed="s")  # Now a match has the seed too, and it came last.
    matches = [mine, theirs, "copy", "half", "live"]

    def shown(client):
        return [match for match in matches if code_of(client.ListEvents, match=match) == "OK"]

    assert shown(ann) == [mine]
    assert not ann.GetChallenge().challenge.HasField("seed")
    watchers = [studio.as_("spectator"), studio.as_("analyst")]
    for watcher in watchers:
        assert shown(watcher) == stored_matches(watcher) == []

    admin.CloseChallenge(challenge="next")
    assert shown(ann) == [mine]
    admin.EndMatch(match="live", end={"reason": "END_REASON_ABANDONED"})
    assert shown(ann) == [mine, theirs]
    assert ann.GetChallenge().challenge.seed == "s"
    assert [shown(watcher) for watcher in watchers] == [matches] * 2


@pytest.mark.parametrize("any_seed", [False, True])
def test_an_analyst_finds_runs_by_their_public_label_once_they_are_in_the_figures(studio, any_seed):
    admin, analyst = studio.as_("admin"), studio.cli("--role", "analyst")
    open_daily(admin, any_seed=any_seed)
    admin.create("private", labels={"challenge": "daily"})
    (stored,) = studio.device("ann").store(say(1, seed="own") if any_seed else say(1))

    def found():
        lines = analyst.json("matches", "--label", "challenge=daily", "--limit", "1")
        return [line["match"] for line in lines]

    assert found() == [stored["match"]] * any_seed
    analyst("replay", stored["match"], status=0 if any_seed else 1)
    admin.CloseChallenge(challenge="daily")
    assert found() == [stored["match"]]
    analyst("replay", stored["match"])


def test_an_open_fork_of_a_run_holds_back_neither_links_nor_figures(studio):
    admin = studio.as_("admin")
    open_daily(admin)
    (stored,) = upload(admin, ("ann", 1))
    admin.ForkMatch(match=stored.match, turn=0)
    admin.CloseChallenge(challenge="daily")
    assert studio.player("ann").CreateReplayLink(match=stored.match).token
    *_, stats = admin.QueryStats(filter={"game": "say"}, wait=True)
    assert ([group.matches for group in stats.groups], stats.matches_open) == ([1], 0)


def test_terms_from_files_of_several_lines_are_printed_on_one(server, tmp_path):
    cli = Cli("--server", server.address)
    cli("rules", "add", "-", input=SAY)
    setup = {"big": 2**53 - 1, "motto": "a\n  b"}
    (tmp_path / "setup.json").write_text(json.dumps(setup, indent="\t"), newline="\r\n")
    (tmp_path / "profile.json").write_text('{\n  "worth": 2\n}\n')
    files = [f"--{name}={tmp_path / name}.json" for name in ("setup", "profile")]
    for command in (["create", "daily", "--game", "say", *files], ["show", "daily"]):
        (terms,) = cli.json("challenge", *command)
        assert (terms["setup"], terms["profile"]) == (setup, {"worth": 2})
    assert '  profile  {"worth": 2}\n' in cli("challenge", "show", "daily").stdout


def test_a_challenge_closes_by_itself(studio):
    admin, ann = studio.as_("admin"), studio.player("ann")
    admin.AddRuleset(source=SAY.encode())
    open_daily(admin, closes_at={"seconds": int(time.time()) + 4})
    (theirs,) = upload(admin, ("bo", 2))
    wait_until(lambda: code_of(ann.GetState, match=theirs.match) == "OK")
    assert "is closed" in upload(ann, ("ann", 3))[0].error.message


def test_a_link_opens_one_finished_run_until_it_expires(studio):
    admin, ann = studio.as_("admin"), studio.player("ann")
    open_daily(admin)
    admin.create("live")
    mine, theirs = (result.match for result in upload(admin, ("ann", 1), ("bo", 2)))

    def refused(client, match):
        call = lambda: client.CreateReplayLink(match=match)  # noqa: E731
        return refusal("PERMISSION_DENIED", "NOT_ALLOWED", call).message

    assert 'challenge "daily", which is still open' in refused(ann, mine)
    assert "still being played" in refused(admin, "live")
    admin.CloseChallenge(challenge="daily")
    assert "another player's" in refused(ann, theirs)

    (made,) = studio.device("ann").json("link", mine, "--console", "https://example.com")
    assert made["link"] == f"https://example.com/#/matches/{mine}?token={made['token']}"
    lifetime = jwt.decode(made["token"], options={"verify_signature": False})["exp"] - time.time()
    assert round(lifetime / 86400) == 7
    anyone = bearing(studio.channel, made["token"])
    assert anyone.GetMatch(match=mine).match.outcome.scores == [1]
    assert code_of(anyone.GetMatch, match=theirs) == "PERMISSION_DENIED"
    brief = bearing(studio.channel, ann.CreateReplayLink(match=mine, lifetime_s=1).token)
    wait_until(lambda: code_of(brief.GetMatch, match=mine) == "UNAUTHENTICATED")


def test_a_case_file_holds_the_challenge_and_an_outsider_can_check_it(client, server, tmp_path):
    cli, case, key = Cli("--server", server.address), tmp_path / "run.case", tmp_path / "key.pem"
    open_daily(client)
    (stored,) = upload(client, ("ann", 3))
    client.CloseChallenge(challenge="daily")
    cli("case", "export", stored.match, "-o", case)
    key.write_text(cli.json("key")[0]["pem"])
    assert re.search(r'"challenge": ?"daily"', case.read_text())
    run("case", "verify", case, "--key", key)
    subprocess.run(
        [sys.executable, ROOT / "examples/evidence/check_case.py", case, key], check=True
    )


def race_for_the_last_try(clients):
    open_daily(clients[0], tries=1)
    start = threading.Barrier(2)

    def racer(score):
        results = []
        for player in range(40):
            start.wait(PATIENCE_S)
            results += upload(clients[score], (f"p{player}", score))
        return results

    with ThreadPoolExecutor(2) as pool:
        races = list(zip(*pool.map(racer, range(2)), strict=True))
    for results in races:
        assert sorted(result.error.message[:8] for result in results) == ["", "no tries"]
    winners = sorted(result.match for results in races for result in results if result.match)
    assert sorted(line[3] for line in board(clients[1])) == winners
    assert sorted(match.match for match in stored_matches(clients[0])) == winners


def test_two_uploads_that_race_for_a_last_try_have_one_winner(server):
    race_for_the_last_try([Client(server.connect()), Client(server.connect())])


def test_they_have_one_winner_through_two_servers(postgres, tmp_path):
    url, key = postgres.new_database(), make_key(tmp_path)
    with Stateless(tmp_path / "a", url, key) as one, Stateless(tmp_path / "b", url, key) as two:
        race_for_the_last_try([one.client, two.client])


def test_a_refused_run_is_imported_once_its_version_is_known_and_erased_with_its_player(studio):
    admin, ops, ann = studio.as_("admin"), studio.operator(), studio.device("ann-4417")
    open_daily(admin)
    ann.store(say(8, version=version_of(PATCHED)), status=1)
    export = ["attempts", "--player", "ann-4417", "--export"]
    kept = ops(*export).stdout
    assert "content" not in ops.json(*export[:-1])[0]

    ops("rules", "add", "-", "--draft", input=PATCHED)
    ops("challenge", "create", "daily", "--game", "say", "--version", version_of(PATCHED))
    (stored,) = ops.json("import", "-", input=kept)
    assert board(admin) == [(1, "ann-4417", 8, stored["match"])]
    assert "states none" in ann.store(say(9), status=1)[0]["error"]

    ops.store([{"game": "chess", "players": ["bo", "ann-4417"]}, MORE], status=1)
    admin.ErasePlayer(player="ann-4417")
    assert (ops(*export).stdout, board(admin)) == ("", [])
    assert "not kept whole" in ops("attempts", "--player", "bo", "--export", status=1).stderr
    files = [file for file in studio.data.rglob("*") if file.is_file()]
    assert [file.name for file in files if b"ann-4417" in file.read_bytes()] == []


def test_large_refused_uploads_come_back_in_pages_and_larger_ones_are_not_kept(client, server):
    cli = Cli("--server", server.address)
    sizes = [400_000] * 12 + [600_000]
    big = [[{"game": "chess", "players": ["ann"]}, {"action": {"move": "x" * n}}] for n in sizes]
    cli.store(*big, status=1)
    lines = cli("attempts", "--player", "ann", "--export", status=1).stdout.splitlines()
    assert [len(json.loads(line)["action"]["move"]) for line in lines[1::2]] == sizes[:-1]


def test_a_draft_is_not_the_newest_and_a_retired_version_takes_no_new_matches(client, server):
    cli, old, new = Cli("--server", server.address), version_of(SAY), version_of(PATCHED)
    assert (
        "first cannot be a draft" in cli("rules", "add", "-", "--draft", input=SAY, status=1).stderr
    )
    open_daily(client)
    cli("rules", "add", "-", "--draft", input=PATCHED)

    def marks():
        listed = [line for line in cli.json("rules", "list") if line["name"] == "say"]
        return [(line["version"], line["draft"], line["retired"]) for line in listed]

    assert marks() == [(new, True, False), (old, False, False)]
    assert client.create("before", "say").match.version == old
    assert client.create("named", "say", version=new).match.version == new

    assert cli.json("rules", "retire", "say", old)[0]["newest_version"] == ""
    for version in ("", old, old.removesuffix("-2")):
        call = lambda v=version: client.create("after", "say", version=v)  # noqa: E731
        assert "is retired" in refusal("PERMISSION_DENIED", "NOT_ALLOWED", call).message
    assert "is retired" in upload(client, ("ann", 1))[0].error.message
    assert client.append("before", {"number": 1, "action": payload({"say": 1})}).receipt.finished
    client.ForkMatch(match="before", turn=0)

    assert "is retired" in cli("rules", "add", "-", "--draft", input=SAY, status=1).stderr
    assert "Already stored" in cli("rules", "add", "-", "--draft", input=PATCHED).stdout
    assert "already stored" in cli("rules", "add", "-", input=SAY).stdout
    cli("rules", "retire", "say", old)
    cli("rules", "add", "-", input=PATCHED)
    assert marks() == [(old, False, True), (new, False, False)]
    cli("rules", "add", "-", input=SAY)
    assert cli.json("rules", "retire", "say", old)[0]["newest_version"] == new
    assert client.create("after", "say").match.version == new
