"""Holds a docs page to what the program prints."""

import os
import re
import subprocess

from harness import PATIENCE_S, PROGRAM, ROOT


def follow_page(name, folder):
    """Saves each `file=` block, and runs each `console` block. There, … is any text in a line."""
    page = (ROOT / "docs" / name).read_text()
    environment = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    commands = 0
    for kind, text in re.findall(r"^```(.+?)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if " file=" in kind:
            (folder / kind.split("=")[1]).write_text(text)
            continue
        assert kind == "console"
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            done = subprocess.run(
                ["sh", "-c", f"exec 2>&1; {command}"],
                cwd=folder,
                env=environment,
                stdout=subprocess.PIPE,
                text=True,
                timeout=PATIENCE_S,
                check=False,
            )
            pattern = ".*".join(map(re.escape, shown.split("…")))
            assert re.fullmatch(pattern, done.stdout), f"$ {command}\n{done.stdout}"
            commands += 1
    assert commands == page.count("\n$ ") > 0
