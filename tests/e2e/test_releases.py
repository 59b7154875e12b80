"""This build opens and verifies what each release wrote. write_release.py made tests/releases/."""

import gzip
import json
import subprocess
import tarfile

import pytest
from challenges import say
from cli import Cli, chess, run
from databases import Stateless, make_key, wait_until
from harness import ROOT, Server
from write_release import PENDING, answers

RELEASES = sorted((ROOT / "tests/releases").iterdir())
# What each release derived, under the key of its own store.
DERIVED_IDS = {
    "0.1.0": [
        "9f0bbf589eadf77ea2a8",
        "dd55cf9dd8bd52c0085b",
        "5c55775504071a058492",
        "ae4f1d41e79fd16e942a",
    ],
    "0.2.0": [
        "f56d92ffd6d323a20a2a",
        "3ccb4c4f45ce0f05be2b",
        "a1bc411b3ed4330606b0",
        "852616d3cd33a12d5d53",
    ],
}


def of_releases(folders):
    return pytest.mark.parametrize("release", folders, ids=lambda folder: folder.name)


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def cli(release, tmp_path):
    with tarfile.open(release / "store.tar.gz") as archive:
        assert not any("key" in name for name in archive.getnames())
        archive.extractall(tmp_path)
    return Cli("--data", tmp_path / "store")


def without_new_fields(now, then):
    if isinstance(then, dict):
        return {name: without_new_fields(now.get(name), value) for name, value in then.items()}
    if isinstance(then, list):
        return [without_new_fields(*pair) for pair in zip(now, then, strict=True)]
    return now


def recorded_answers(release):
    then = json.loads((release / "answers.json").read_text())
    for match in then["matches"]:
        match["revealed"] = match.get("reveal", False) and match["revealed"]
    return then


def test_its_store_verifies_and_gives_the_same_answers(release, cli):
    then = recorded_answers(release)
    assert without_new_fields(answers(cli), then) == then
    totals = cli.json("verify", "--all")[-1]
    counts = ["matches", "swapped", "voided", "log_only", "tombstones"]
    assert [totals[count] for count in counts] == [len(cli.json("matches")), 1, 1, 1, 1]
    assert cli.json("matches", "--player", "erased") == []
    assert cli.json("stats", "--game", "relics")


def test_its_receipts_hold_and_play_goes_on(release, cli):
    cli("receipt", "check", release / "disputed.receipt")
    pruned = cli("receipt", "check", release / "pruned.receipt", status=1)
    assert "has the history that was signed" in pruned.stdout
    assert "was pruned" in cli.store(chess("pruned", []), status=1)[0]["error"]
    cli("end", "swapped", "--reason", "declared")
    cli("verify", "swapped")


def test_its_case_files_verify(release):
    for case in {release / "disputed.case", *release.glob("*.case")}:
        run("case", "verify", case, "--key", release / "public.pem")


def check_that_the_timer_fires_and_the_challenge_goes_on(server):
    cli = Cli("--server", server.address)
    wait_until(lambda: cli.json("state", PENDING)[0]["turn"] > 0)
    assert "timer" in cli.json("replay", PENDING)[0]

    again, third_try, new = (
        say(score, challenge="daily", players=[name])
        for name, score in [("ann", 7), ("ann", 8), ("cy", 8)]
    )
    results = cli.store(again, third_try, new, status=1)
    assert results[0]["duplicate"]
    assert "tries" in results[1]["error"]
    assert [place["player"] for place in cli.json("leaderboard", "daily")] == ["bo", "cy", "ann"]
    cli("verify", "--all")


@of_releases(RELEASES[1:])
def test_its_timer_fires_and_its_challenge_goes_on(release, cli, tmp_path):
    (tmp_path / "store").rename(tmp_path / "data")
    with Server(tmp_path) as server:
        check_that_the_timer_fires_and_the_challenge_goes_on(server)


@of_releases(RELEASES[1:])
def test_its_database_gives_the_same_answers_and_goes_on(release, postgres, tmp_path):
    url, then = postgres.new_database(), recorded_answers(release)
    dump = gzip.decompress((release / "postgres.sql.gz").read_bytes())
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", url], input=dump, check=True)
    with Stateless(tmp_path / "new", url, make_key(tmp_path)) as server:
        assert without_new_fields(answers(server.cli), then) == then
        check_that_the_timer_fires_and_the_challenge_goes_on(server)


@of_releases(RELEASES[:1])
def test_its_lua_match_keeps_its_digests_in_an_export_and_a_case_file(release, cli, tmp_path):
    then = recorded_answers(release)
    (match,) = [match for match in then["matches"] if match["game"] == "nim"]
    name, case = match["match"], tmp_path / "nim.case"
    cli("case", "export", name, "-o", case)
    source = json.loads(case.read_text().splitlines()[1])["script"]

    rollback = cli.json("rules", "add", "-", input=source)[0]
    assert (rollback["duplicate"], rollback["version"]) == (True, match["version"])
    fresh = Cli("--data", tmp_path / "fresh")
    assert fresh.json("rules", "add", "-", input=source)[0]["version"] == match["version"] + "-2"
    fresh("import", "-", input=cli("export", name).stdout)

    for store in [cli, fresh]:
        assert store.json("state", name)[0]["digest"] == then["digests"][name]
        store("verify", name)
        store("case", "export", name, "-o", case)
        (tmp_path / "key.pem").write_text(store("key").stdout)
        run("case", "verify", case, "--key", tmp_path / "key.pem")
        events = [
            line for line in map(json.loads, case.read_text().splitlines()) if "digest" in line
        ]
        assert f"{int(events[-1]['digest']):016x}" == then["digests"][name]
        store("simulate", "nim", "--matches", 1, "--version", match["version"])

    # The other way too: the old store has the bytes, so it cannot add them anew.
    (played,) = fresh.json("simulate", "nim", "--matches", 1, "--seed", "new")
    cli("import", "-", input=fresh("export", played["match"]).stdout)
    assert cli.json("state", played["match"]) == fresh.json("state", played["match"])


def test_a_file_without_ids_gets_those_that_it_always_got(release, cli):
    def end(seat, reason, **rest):
        return {"seat": seat, "end": {"reason": reason, **rest}}

    named = {"game": "chess", "players": ["ann", "bo"], "labels": {"round": "3"}}
    move = {"seat": 0, "action": {"move": "e4"}, "at": "2026-03-01T10:00:00Z"}
    stored = cli.store(
        [named | {"reveal": True, "public_labels": ["round"]}, move, end(0, "RESIGNED")],
        [{"game": "chess"}, end(0, "AGREED"), end(1, "AGREED")],
        [{"game": "chess"}, end(1, "TIMEOUT", winners=[])],
    )
    pgn = '[Event "T"]\n[White "Réti"]\n[TimeControl "300"]\n\n1. e4 {[%clk 4:59]} 1-0\n'
    stored += cli.json("import", "-", input=pgn)
    assert [row["match"] for row in stored] == DERIVED_IDS[release.name]


def test_its_matches_keep_their_secrets_and_labels_from_players(release, cli):
    (state,) = cli.json("state", "disputed", "--seat", 0)
    assert "digest" not in state
    (told,) = cli.json("explain", "disputed", "--turn", 1, "--seat", 0)
    assert "round" not in json.dumps(told) + cli("case", "export", "disputed").stdout
    assert "round" in cli("case", "export", "disputed", "--all-labels").stdout
