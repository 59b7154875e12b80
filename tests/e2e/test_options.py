"""No command drops an option that is empty, lacks its value, or is given twice."""

import re

import pytest
from cli import run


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
