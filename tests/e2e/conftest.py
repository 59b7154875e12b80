import sys
import tempfile

import pytest
from harness import ROOT, Server, make_stubs


def pytest_configure(config):
    """Makes `scoresheet.v1` importable before the tests are collected."""
    folder = tempfile.TemporaryDirectory(prefix="scoresheet-stubs-")
    config.add_cleanup(folder.cleanup)
    make_stubs(folder.name)
    sys.path.insert(0, folder.name)
    sys.path += [str(ROOT / "tools/bench"), str(ROOT / "build/python")]  # The recount, and DuckDB.


@pytest.fixture
def server(tmp_path):
    """A running harness.Server with an empty store."""
    with Server(tmp_path) as running:
        yield running


@pytest.fixture(scope="module")
def postgres():
    from databases import Postgres  # It needs the stubs.

    with Postgres() as running:
        yield running


@pytest.fixture
def client(server):
    """A client.Client of `server`, good until it restarts."""
    from client import Client  # It needs the stubs.

    return Client(server.channel)
