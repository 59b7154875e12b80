"""Checks that includes point one way, and that the engine includes nothing impure.

CMake checks what targets link. But they all share one include path, so a header could slip by.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["engine", "services", "tools", "tests"]  # Each may use only those before it.
# Likewise for the folders of services/. Those on one line may not use each other.
SERVICE_LAYERS = [
    ["base"],
    ["store"],
    ["signing"],
    ["matches"],
    ["access", "challenges", "determinism", "log", "replay", "rules", "telemetry", "webhooks"],
    ["admin", "audit"],
    ["server"],
]
RANK = {name: rank for rank, names in enumerate(SERVICE_LAYERS) for name in names}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
IMPURE = re.compile(
    r"(grpc|rocksdb/|spdlog/|sys/|absl/(random|time)/).*|.*\.grpc\.pb\.h"
    r"|chrono|ctime|filesystem|fstream|iostream|random|thread|unistd\.h"
)
COMPILER = "engine/script/wasm/compiler/main.cc"
# Time limits can refuse a new event, or cut short the check of a script. No record depends on them.
EXCUSED = {
    ("engine/script/check.h", "chrono"),
    ("engine/script/watchdog.cc", "ctime"),
    ("engine/script/wasm/module.cc", "chrono"),
    ("engine/script/wasm/module.cc", "thread"),
    # WebAssembly is compiled in another process, and its memory is put back by the page.
    *(("engine/script/wasm/module.cc", name) for name in ["sys/mman.h", "sys/wait.h", "unistd.h"]),
    *(("engine/script/wasm/write_tracker.cc", name) for name in ["sys/mman.h", "unistd.h"]),
    *((COMPILER, name) for name in ["iostream", "sys/resource.h", "sys/time.h"]),
}


def objection(path: Path, header: str) -> str | None:
    """Says why the file at `path` may not include `header`, if it may not."""
    layer, own = path.parts[:2]
    folders = header.split("/")[:-1]
    if ".." in folders:
        return "name it from the project's root"
    if folders and folders[0] in LAYERS[LAYERS.index(layer) + 1 :]:
        return f"{layer} may not use {folders[0]}, a later layer"
    if layer == "services" and own not in RANK:
        return f"services/{own} has no place in SERVICE_LAYERS"
    used = folders[1] if folders[:1] == ["services"] else own
    if layer == "services" and used != own and RANK.get(used, len(RANK)) >= RANK[own]:
        return f"services/{own} may not use services/{used}, which is not below it"
    if layer == "engine" and IMPURE.fullmatch(header):
        return "the engine has no I/O, clock, threads or outside randomness"
    return None


def findings() -> Iterator[str]:
    for layer in LAYERS:
        for path in sorted([*Path(layer).rglob("*.h"), *Path(layer).rglob("*.cc")]):
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                include = INCLUDE.match(line)
                if not include or (path.as_posix(), include[1]) in EXCUSED:
                    continue
                if why := objection(path, include[1]):
                    yield f"{path}:{number}: {include[1]}: {why}"


if __name__ == "__main__":
    sys.exit("\n".join(findings()) or 0)
