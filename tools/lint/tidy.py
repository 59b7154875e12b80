"""Runs clang-tidy on each folder's .cc files as one translation unit.

Nearly all of clang-tidy's time goes on parsing library headers, which it then does once a folder
instead of once a file. So names in anonymous namespaces must be unique within a folder.

A pass is remembered under a hash of all that it depends on. A failure is never remembered.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIDY = "clang-tidy-22"  # The first that does not search the libraries' headers too.
CONFIG = ROOT / ".clang-tidy"
WARNINGS = [
    "-Wthread-safety",
    "-Wno-deprecated-declarations",  # libstdc++'s own stable_sort uses one.
    "-Wno-unused-command-line-argument",  # The flags are GCC's.
]
PRECOMPILED = re.compile(r" -Winvalid-pch.*? -include \S+")  # It would hide a missing #include.
SOURCE_FOLDERS = ["engine", "services", "tools", "tests"]


@dataclass
class Unit:
    """A folder's sources, and how the build compiles them."""

    folder: Path
    sources: list[Path]
    compiler: str
    flags: list[str]

    def text(self) -> str:
        return "".join(f'#include "{source}"\n' for source in self.sources)


def compiled_by(file: Path) -> list[Path]:
    """The sources behind one compiler call: itself, or those that a unity file includes."""
    if file.parent.name != "Unity":
        return [file.resolve()]
    return [Path(name).resolve() for name in re.findall(r'#include "(.*)"', file.read_text())]


def find_units(folders: list[str]) -> list[Unit]:
    """Makes a unit of each folder with sources, at or below `folders`."""
    entries = json.loads((ROOT / "build/compile_commands.json").read_text())
    commands = {
        source: entry["command"] for entry in entries for source in compiled_by(Path(entry["file"]))
    }
    units: dict[Path, Unit] = {}
    for source in sorted({path for top in folders for path in (ROOT / top).rglob("*.cc")}):
        if source not in commands:
            sys.exit(f"{source} belongs to no CMake target, so its flags are unknown")
        compiler, *words = shlex.split(PRECOMPILED.sub("", commands[source]))
        unit = Unit(source.parent.relative_to(ROOT), [], compiler, words[: words.index("-o")])
        unit = units.setdefault(unit.folder, unit)
        unit.sources.append(source)
        unit.flags += [word for word in words if word.startswith("-D") and word not in unit.flags]
    return list(units.values())


def fingerprint(unit: Unit) -> str | None:
    """Hashes the linter, its settings and every file that the preprocessor reads, if it can."""
    listing = subprocess.run(
        [unit.compiler, *unit.flags, "-M", "-MT", "unit", "-x", "c++", "-"],
        input=unit.text(),
        capture_output=True,
        text=True,
        check=False,
    )
    if listing.returncode != 0:
        return None
    digest = hashlib.sha256(subprocess.check_output([TIDY, "--version"]))
    digest.update(shlex.join(unit.flags).replace(str(ROOT), "").encode())
    for path in [__file__, str(CONFIG), *shlex.split(listing.stdout.replace("\\\n", ""))[1:]]:
        digest.update(hashlib.sha256(Path(path).read_bytes()).digest())
    return digest.hexdigest()


def tidy(unit: Unit, cache: Path) -> tuple[bool, str]:
    """Returns whether the unit passes, and what to say about it."""
    key = fingerprint(unit)
    if key and (cache / key).exists():
        return True, f"{unit.folder}: passed before"

    start = time.monotonic()
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as source:
        source.write(unit.text())
        source.flush()
        result = subprocess.run(
            [TIDY, "--quiet", f"--config-file={CONFIG}", source.name, "--", *unit.flags, *WARNINGS],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    if result.returncode != 0:
        return False, f"{unit.folder}: FAILED\n{result.stdout}"
    if key and key == fingerprint(unit):  # Nothing was edited meanwhile.
        (cache / key).touch()
    return True, f"{unit.folder}: passed in {time.monotonic() - start:.0f} s"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="where passes are remembered")
    parser.add_argument("folders", nargs="*", default=SOURCE_FOLDERS, help="from the root")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        if not any((ROOT / folder).rglob("*.cc")):
            parser.error(f"{folder} is not a folder with .cc files")
    arguments.cache.mkdir(parents=True, exist_ok=True)

    units = find_units(arguments.folders)
    all_passed = True
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for verdict in as_completed(pool.submit(tidy, unit, arguments.cache) for unit in units):
            passed, report = verdict.result()
            print(report, flush=True)
            all_passed &= passed
    return 0 if all_passed else 1


if __name__ == "__main__":
    sys.exit(main())
