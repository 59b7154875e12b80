"""Stock Lua, with tools/sdk/lua/scoresheet.lua, plays as the server does."""

import json
import os
import re
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest
from cli import Cli
from client import payload
from harness import PATIENCE_S, PROGRAM, ROOT
from tokens import KeyedServer

LUA_PATH = {"LUA_PATH": str(ROOT / "tools/sdk/lua/?.lua")}
SPIRE = ROOT / "examples/lua/spire.lua"
QUIRKS = ROOT / "tests/support/quirks.lua"
TERMS = {
    "setup": {"turns": 4, "word": 'a "é😀" \\ \n', "holes": [1, None, 3], "none": {}},
    "profile": {"rate": 2.0, "drops": {"2": "c", "10": "d"}, "tiers": []},
}


def lua(*arguments, text="", check=True):
    return subprocess.run(
        ["lua5.4", *map(str, arguments)],
        input=text,
        env=os.environ | LUA_PATH,
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE_S,
        check=check,
    )


def play(script, runs, terms):
    printed = lua(ROOT / "tests/e2e/device.lua", script, runs, text=json.dumps(terms)).stdout
    played = [json.loads(line) for line in printed.splitlines()]
    assert len(played) == runs
    return [run["score"] for run in played], "".join(run["file"] for run in played)


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


@pytest.mark.parametrize(
    ("script", "runs", "options"),
    [(QUIRKS, 1000, ["--any-seed"]), (SPIRE, 100, ["--seed", "day 1"])],
)
def test_every_run_uploads_with_the_score_that_the_device_saw(cli, tmp_path, script, runs, options):
    cli("rules", "add", script, "--no-check")
    for name, value in TERMS.items() if script == QUIRKS else []:
        (tmp_path / name).write_text(json.dumps(value))
        options = [*options, f"--{name}", tmp_path / name]
    (terms,) = cli.json("challenge", "create", "daily", "--game", script.stem, *options)
    seen, files = play(script, runs, terms)
    assert len(set(seen)) > runs / 3
    assert [line["score"] for line in cli.json("import", "-", input=files)] == seen
    assert [line["score"] for line in cli.json("leaderboard", "daily")] == sorted(seen)[::-1]


def test_a_run_outside_a_challenge_brings_its_own_terms(cli):
    cli("rules", "add", QUIRKS, "--no-check")
    seen, files = play(QUIRKS, 20, {"seed": "s", **TERMS})
    assert [line["outcome"]["scores"][0] for line in cli.json("import", "-", input=files)] == seen


def test_a_run_that_has_drifted_is_refused(cli, tmp_path):
    cli("rules", "add", SPIRE)
    (tmp_path / "setup").write_text('{"floors": 2}')
    create = ["challenge", "create", "daily", "--game", "spire", "--setup", tmp_path / "setup"]
    (terms,) = cli.json(*create)
    _, files = play(SPIRE, 1, terms | {"profile": {"hp": 31}})
    assert "expect: the client saw scores" in cli("import", "-", input=files, status=1).stderr


@pytest.mark.parametrize(
    ("code", "printed"),
    [
        ("print(run:act { take = 9 })", "nil\ttake 1, 2 or 3"),
        ("print(run:act { take = 1.5 })", "only if the rules set `fractional_actions`"),
        (
            "run:resign() print(run:outcome().reason, run:act { take = 1 })",
            "RESIGNED\tnil\tthe run",
        ),
        (
            "run:act { take = 1 } print(run:take_effects()[1].kind, #run:take_effects())",
            "effect\t0",
        ),
        ("print(run:view().floor, run:timers().floor)", "1\t60000"),
        ("rules:start { seed = 's', versions = { 'other' } }", "does not take this version"),
        ("s.load(source .. ' '):resume(run:save())", "saved under another version"),
        ("rules:resume(run:save():sub(1, -9))", "the JSON is malformed"),
        ("rules:resume '{}'", "the text is not a saved run"),
        ("rules:resume 'null'", "the text is not a saved run"),
    ],
)
def test_a_device_is_told_what_happened(code, printed):
    start = "s = require 'scoresheet' source = io.read 'a' rules = s.load(source) "
    done = lua(
        "-e",
        start + "run = rules:start { seed = 's' } " + code,
        text=SPIRE.read_text(),
        check=False,
    )
    assert printed in done.stdout + done.stderr


def test_a_device_needs_only_http_and_the_code_on_its_page(tmp_path):
    (to_body,) = re.findall(
        r"```lua\n(.*?)```", (ROOT / "docs/reference/offline.md").read_text(), re.DOTALL
    )
    with KeyedServer(tmp_path) as server:
        admin = server.as_("admin")
        admin.AddRuleset(source=SPIRE.read_bytes())
        terms = {"challenge": "daily", "game": "spire", "setup": payload({"floors": 1})}
        admin.CreateChallenge(challenge=terms)
        token = server.as_("backend").IssueToken(challenge="daily", subject="ann").token

        def post(path, body=b"{}", kind="json"):
            headers = {"Authorization": f"Bearer {token}", "Content-Type": f"application/{kind}"}
            with closing(HTTPConnection(server.url.removeprefix("http://"))) as connection:
                connection.request("POST", f"/scoresheet.v1.{path}", body, headers)
                return connection.getresponse().read()

        device = f"""
            local scoresheet = require "scoresheet"
            local terms = scoresheet.decode(io.read "a").challenge
            terms.setup = terms.setup.json
            local run = scoresheet.load(io.open("{SPIRE}"):read "a"):start(terms)
            run:act {{ take = 1 }}
            {to_body}
            print(run:outcome().scores[1], body)"""
        printed = lua("-e", device, text=post("ChallengeService/GetChallenge").decode()).stdout
        seen, body = printed.encode().split(maxsplit=1)
        post("LogService/ImportMatches", len(body).to_bytes(5, "big") + body, "connect+json")
        (place,) = json.loads(post("ChallengeService/GetLeaderboard"))["places"]
        assert (place["player"], place["score"]) == ("ann", float(seen))


def test_the_guide_works_as_written(tmp_path):
    page = (ROOT / "docs/guides/daily-challenge.md").read_text()
    start, *steps = re.findall(r"^```sh\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    for folder in ("examples", "tools"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    # The page's server takes the usual ports. This one takes free ones, and is waited for.
    script = f"""
        scoresheet() {{
          case $1 in
            serve) exec {PROGRAM} "$@" --listen 127.0.0.1:0 --http off 2>log ;;
            token) {PROGRAM} "$@" ;;
            *) {PROGRAM} "$@" --server "$address" ;;
          esac
        }}
        {start}
        trap "kill $!" EXIT
        until address=$(grep -soP 'listening on \\K[0-9.:]+' log); do kill -0 $!; sleep 0.05; done
        {"".join(steps)}"""
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"^ +1 +ann +\d", done.stdout, re.MULTILINE)
    assert "?token=" in done.stdout
