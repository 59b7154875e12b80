"""The docs of the API say what the server does."""

import os
import re
import subprocess
import sys

from harness import PATIENCE_S, ROOT
from scoresheet.v1.error_pb2 import Reason

PAGE = (ROOT / "docs/guides/live-match.md").read_text()


def block(language):
    (text,) = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    return text


def test_the_walk_through_prints_what_the_page_shows(server, tmp_path):
    (tmp_path / "proto").symlink_to(ROOT / "proto")
    subprocess.run(["sh", "-ec", block("sh")], cwd=tmp_path, check=True)
    printed = subprocess.check_output(
        [sys.executable, "-c", block("python"), server.address],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": "stubs", "no_grpc_proxy": "127.0.0.1"},
        text=True,
        timeout=PATIENCE_S,
    )
    assert printed == block("text")


def test_the_docs_name_every_call_and_reason(client):
    docs = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    reasons = [name.removeprefix("REASON_") for name, number in Reason.items() if number]
    assert [name for name in [*vars(client), *reasons] if f"`{name}`" not in docs] == []
