"""Each package, installed from its file in an empty folder, runs its guide's examples."""

import re
import subprocess

import pytest
from cli import Cli
from harness import PATIENCE_S, ROOT
from packages import install_npm, install_wheel

TYPESCRIPT, PYTHON = "docs/guides/typescript.md", "docs/guides/python.md"


def blocks(guide, language):
    page = (ROOT / guide).read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert all(block.count("\n") < 30 for block in found)
    return found


def run(folder, *command):
    return subprocess.check_output(command, cwd=folder, text=True, timeout=PATIENCE_S)


@pytest.fixture
def folder(server, tmp_path_factory):
    Cli("--server", server.address)("rules", "add", ROOT / "examples/lua/nim.lua")
    return tmp_path_factory.mktemp("empty")


def test_typescript(server, folder):
    install_npm(folder)
    (folder / "nim.mjs").write_text(*blocks(TYPESCRIPT, "js"))
    assert [run(folder, "node", "nim.mjs", server.url)] == blocks(TYPESCRIPT, "text")

    [page] = blocks(TYPESCRIPT, "ts")
    mistakes = """
        // @ts-expect-error: not this game's action
        await seat.act({ give: 1 });
        // @ts-expect-error: not a reason
        const known = (error: ScoresheetError) => error.reason === "ILLEGAL_MOVE";
        // @ts-expect-error: not in a generated type
        (await seat.resign()).sequence;"""
    (folder / "page.ts").write_text(page + mistakes)
    strict = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"]
    assert run(folder, ROOT / "node_modules/.bin/tsc", *strict, "page.ts") == ""


def test_python(server, folder):
    python = install_wheel(folder)
    (play, follow), (played, followed) = blocks(PYTHON, "python"), blocks(PYTHON, "text")
    assert run(folder, python, "-c", play, server.address) == played

    command = [python, "-c", follow, server.address]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as follower:
        try:
            assert follower.stdout.readline() == followed
        finally:
            follower.kill()


def test_the_readme(server, tmp_path):
    rules, play = blocks("README.md", "js")
    install_npm(tmp_path)
    (tmp_path / "stones.js").write_text(rules)
    (tmp_path / "play.mjs").write_text(play.replace("http://127.0.0.1:7421", server.url))
    Cli("--server", server.address)("rules", "add", tmp_path / "stones.js")
    assert f"# {run(tmp_path, 'node', 'play.mjs')}" in (ROOT / "README.md").read_text()
