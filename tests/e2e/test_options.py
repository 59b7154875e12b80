"""No command or call drops an option that is empty, lacks its value, or is given twice."""

import re
from functools import partial

import pytest
from cli import run
from client import AUDITOR, first_answer, refusal


def commands(*group):
    """Each command's words, with its help."""
    text = run(*group, "--help").stdout
    listed = re.search(r"^(?:Commands|Subcommands):\n((?: .*\n)+)", text, re.MULTILINE)
    if not listed:
        yield group, text
        return
    for name in re.findall(r"^  (\S+)", listed[1], re.MULTILINE):
        yield from commands(*group, name)


def test_every_option_of_every_command_refuses_an_empty_value(tmp_path):
    tried = 0
    for words, text in commands():
        for option in re.findall(r"^  (?:-\w,)?(--[\w-]+) [A-Z]", text, re.MULTILINE):
            said = run(*words, option, "", status=2, cwd=tmp_path).stderr
            assert f"{option}: it is empty" in said, (words, said)
            tried += 1
    assert tried > 200


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--player", ""], "--player: it is empty"),
        (["--player=", "--open"], "--player: it is empty"),
        (["--player", "--open"], "--player: it needs a value before --open"),
        (["--label", "=x"], "expected NAME=VALUE"),
        (["--label", "a=1", "--label", "a=2"], '--label: "a" is given twice, as "1" and as "2"'),
        (["--game", "chess", "--game=runes"], '--game is given twice, as "chess" and as "runes"'),
    ],
)
def test_a_filter_is_never_dropped(server, options, cause):
    assert cause in run("matches", "--server", server.address, *options, status=2).stderr


def test_the_same_value_may_be_repeated(server):
    same = ["--server", server.address, "--game", "chess", "--label", "a=1"]
    assert run("matches", *same, *same, "--label", "b=", "--json").stdout == ""


def test_every_filter_of_every_call_refuses_an_empty_value(client):
    client.create("m")
    effects = [{field: ""} for field in ("match", "kind", "source", "target")]
    matches = [{field: ""} for field in ("game", "version", "player")]
    effects += [{"matches": empty} for empty in matches]
    patch = {"filter": {"game": "chess"}, "profile": {"json": "{}"}}
    requests = {
        "ListEffects": [{"filter": empty} for empty in effects],
        "FollowEffects": [{"filter": empty, "viewer": AUDITOR} for empty in effects],
        "ListMatches": [{"filter": empty} for empty in matches],
        "Verify": [{"filter": empty, "all": True} for empty in matches],
        "ListDisputes": [{"match": ""}, {"ticket": ""}],
        "ListAccessLog": [{"match": ""}, {"subject": ""}],
        "Preview": [patch | {"match": ""}],
    }
    for name, each in requests.items():
        for request in each:
            call = partial(first_answer, client, name, request)
            assert "it is empty" in refusal("INVALID_ARGUMENT", "INVALID_REQUEST", call).message
