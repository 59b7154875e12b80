"""`serve` takes each option from a flag, or else the environment, or else a file."""

import json
import os
import re

import pytest
from cli import run
from harness import ROOT, Server

QUIET_PORTS = ["--listen", "127.0.0.1:0", "--http", "off"]


def test_a_flag_beats_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    config = tmp_path / "serve.toml"
    text = 'data = "file"\r\nlog-format = "json"\r\nlog_level = "error"\r\ntrust-everyone = false'
    config.write_text(text, encoding="utf-16", newline="")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SCORESHEET_CONFIG", str(config))
    monkeypatch.setenv("SCORESHEET_DATA", "environment")
    monkeypatch.setenv("SCORESHEET_LOG_LEVEL", "info")
    with Server(tmp_path) as server:
        assert json.loads(server.log.read_text().splitlines()[0])["level"] == "info"
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["data"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('lisen = "127.0.0.1:0"', 'there is no setting "lisen"'),
        ("idle = 30m", "expected TOML"),
        ('idle = "soon"', "expected the like of 90s"),
        ('idle = ["1d", "2d"]', "takes one value"),
        ('log-format = "xml"', "expected text or json"),
        ('trust-everyone = "yes"', "expected true or false"),
        ('store = "postgres:///x"', "--store excludes --data"),
        ('DATA = "other"', "set twice"),
        ('metrics = "nowhere"', "HOST:PORT"),
        ("rate = { player = 20 }", "--rate needs --token-keys"),
        ('token-keys = "absent"', "absent"),
    ],
)
def test_a_mistake_names_its_file_and_line(tmp_path, line, cause):
    (tmp_path / "serve.toml").write_text(f'data = "store"\n\n{line}\n')
    said = run("serve", "--config", "serve.toml", *QUIET_PORTS, status=2, cwd=tmp_path).stderr
    assert ("serve.toml:3:" in said, cause in said) == (True, True), said


def test_a_mistake_in_the_environment_names_its_variable(tmp_path):
    env = os.environ | {"SCORESHEET_LOG_LEVEL": "loud"}
    said = run("serve", "--data", tmp_path, *QUIET_PORTS, status=2, env=env).stderr
    assert "SCORESHEET_LOG_LEVEL: " in said


def test_the_pages_example_is_read_to_its_end(tmp_path):
    page = (ROOT / "docs/reference/server.md").read_text()
    example = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "serve.toml").write_text(example)
    # The certificate is the first thing that it opens.
    flags = ["--config", "serve.toml", "--tls-cert", "absent.pem", *QUIET_PORTS]
    assert "absent.pem" in run("serve", *flags, status=2, cwd=tmp_path).stderr


def test_under_systemd_the_store_is_in_the_state_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", f"{tmp_path / 'state'}:{tmp_path / 'other'}")
    server = Server(tmp_path)
    with server:
        assert not (tmp_path / "state").exists()
    server.where = []
    with server:
        assert (tmp_path / "state/signing-key.pem").exists()
