"""`cmake --install`, and examples/cpp built outside the tree against what it installed."""

import json
import re
import shutil
import subprocess

import harness
import pytest
from cli import Cli
from harness import PROGRAM, ROOT, Server

BUILD = PROGRAM.parents[1]


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=500, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def configure(source, prefix, *options):
    cache = (BUILD / "CMakeCache.txt").read_text()
    compiler = re.search(r"^CMAKE_CXX_COMPILER:\w+=(.*)", cache, re.MULTILINE)[1]
    places = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={compiler}"]
    output_of("cmake", "-G", "Ninja", "-S", source, "-B", source / "build", *places, *options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after the install, since nothing in it may depend on where it is."""
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    yield (folder / "first").rename(folder / "moved")
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def pig(prefix):
    source = shutil.copytree(ROOT / "examples/cpp", prefix.parent / "pig")
    configure(source, prefix)
    output_of("cmake", "--build", source / "build", "--parallel", "2")
    return source / "build"


def test_the_install_is_whole_and_does_not_lean_on_the_checkout(prefix):
    assert "chess" in output_of(prefix / "bin/scoresheet", "rules", "list", "--data", prefix / "no")
    assert (prefix / "share/scoresheet/proto/scoresheet/v1/log_service.proto").is_file()
    package = list(prefix.glob("lib*/**/cmake/Scoresheet/*"))
    assert package
    assert not [file for file in package if str(ROOT) in file.read_text()]

    headers = prefix / "include/scoresheet"
    own = r'#include "((?:engine|services|tools|scoresheet)/.*)"'
    included = {name for file in headers.rglob("*.h") for name in re.findall(own, file.read_text())}
    assert "engine/core/ruleset.h" in included
    assert not [name for name in included if not (headers / name).is_file()]
    assert not (headers / "services").exists()


def test_a_client_needs_none_of_the_servers_libraries(prefix, tmp_path):
    (tmp_path / "main.cc").write_text("int main() {}\n")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(Game)\n"
        "find_package(Scoresheet REQUIRED COMPONENTS client)\n"
        "add_executable(game main.cc)\ntarget_link_libraries(game Scoresheet::client)\n"
    )
    configure(tmp_path, prefix, "-DCMAKE_DISABLE_FIND_PACKAGE_RocksDB=ON")
    assert "libtools_client.a" in (tmp_path / "build/build.ninja").read_text()


def test_the_example_conforms(pig):
    assert output_of(pig / "pig-conformance") == "OK\n"


def test_the_studios_own_server_logs_and_verifies_its_game(pig, tmp_path, monkeypatch):
    monkeypatch.setattr(harness, "PROGRAM", pig / "pig-server")
    with Server(tmp_path) as server:
        end = output_of(pig / "pig-client", server.address, "m")
        assert max(json.loads(end)["scores"]) >= 50
        assert output_of(pig / "pig-client", server.address, "m") == end
        output_of(pig / "pig-server", "simulate", "pig", "--matches=5", "--server", server.address)
        stock = Cli("--server", server.address)
        assert stock.json("verify", "--all")[-1]["matches"] == 6
        assert {e["value"] for e in stock.json("effects", "--kind", "roll")} == {1, 2, 3, 4, 5, 6}
