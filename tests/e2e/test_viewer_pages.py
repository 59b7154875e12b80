"""Storing a studio's viewer, and the options for framing. The console's tests run the pages."""

import pytest
from cli import Cli, run
from harness import ROOT

NIM = ROOT / "examples/lua/nim.lua"
PAGE = "<p>Stones: ●●●</p>\n"


@pytest.fixture
def cli(server):
    return Cli("--server", server.address)


@pytest.fixture
def page(tmp_path):
    (tmp_path / "page.html").write_text(PAGE)
    return tmp_path / "page.html"


def test_a_page_belongs_to_its_version(cli, page, tmp_path):
    (first,) = cli.json("rules", "add", NIM, "--no-check", "--viewer", page)
    cli("rules", "add", NIM, "--no-check")
    assert cli("rules", "viewer", "nim").stdout == PAGE

    (tmp_path / "nim.lua").write_text(NIM.read_text() + "-- patched")
    assert "this one has none" in cli("rules", "add", tmp_path / "nim.lua", "--no-check").stderr
    assert "has no viewer" in cli("rules", "viewer", "nim", status=1).stderr
    old = ["rules", "viewer", "nim", "--version", first["version"]]
    assert cli(*old).stdout == PAGE
    cli(*old, "--remove")
    cli(*old, status=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_page_is_read_as_an_editor_saved_it(cli, client, page, encoding):
    page.write_text(PAGE, encoding=encoding)
    cli("rules", "viewer", "chess", "--set", page)
    assert client.GetViewerPage(game="chess").html == PAGE
    assert client.GetViewerPage(game="chess", version="1").html == PAGE


@pytest.mark.parametrize("text", ["", "<p>" + "x" * 2**21], ids=["empty", "large"])
def test_a_bad_page_adds_no_rules(cli, client, page, text):
    page.write_text(text)
    assert "page" in cli("rules", "add", NIM, "--viewer", page, status=1).stderr
    assert "nim" not in [ruleset.name for ruleset in client.ListRulesets().rulesets]


@pytest.mark.parametrize("origin", ["game.example", "https://a.example;script-src", "*"])
def test_allow_frame_takes_only_origins(tmp_path, origin):
    places = ["--data", tmp_path / "data", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
    assert "--allow-frame" in run("serve", *places, "--allow-frame", origin, status=2).stderr
