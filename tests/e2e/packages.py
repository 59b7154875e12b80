"""Installs the files that `tools/run sdk` builds, as a user would."""

import subprocess
import sys

from harness import PROGRAM

PACKAGES = PROGRAM.parents[1] / "packages"


def built(pattern):
    files = sorted(PACKAGES.glob(pattern), key=lambda file: file.stat().st_mtime)
    assert files, f"{PACKAGES} has no {pattern}: run `tools/run sdk`"
    return files[-1]


def install_npm(folder):
    (folder / "package.json").write_text('{"type": "module"}')
    quiet = ["--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(["npm", "install", *quiet, built("scoresheet-*.tgz")], cwd=folder, check=True)


def install_wheel(folder):
    """Returns a Python that has the wheel, beside the system's gRPC."""
    venv = ["venv", "--system-site-packages", "--without-pip", folder / "venv"]
    subprocess.run([sys.executable, "-m", *venv], check=True)
    python = folder / "venv/bin/python"
    pip = ["pip", "install", "--quiet", "--no-index", built("scoresheet-*.whl")]
    subprocess.run([python, "-m", *pip], check=True)
    return python
