"""Memory that must not grow with what is sent or stored. Each bound is far from both outcomes."""

import re
import subprocess
from pathlib import Path

import pytest
from client import Client, act, payload, resign
from harness import PROGRAM, Server

pytestmark = pytest.mark.skipif(
    b"san_init" in PROGRAM.read_bytes(), reason="a sanitizer multiplies memory"
)


def peak_mib(process):
    """The most resident memory that it has had, or 0 once it has ended."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) // 1024 if found else 0


def output_and_peak_mib(server, *arguments):
    """The command waits for each part of its output to be read, so it is seen to its end."""
    command = [PROGRAM, *arguments, "--server", server.address]
    parts, peak = [], 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        while part := process.stdout.read(16_384):
            parts.append(part)
            peak = max(peak, peak_mib(process))
    assert process.returncode == 0
    return b"".join(parts).splitlines(), peak


def test_an_export_does_not_hold_its_match(server, client):
    mib = 12
    action = {"data": "x" * 64_000}
    for match, size in [("small", 2), ("large", mib)]:
        client.create(match, "log-only")
        for batch in range(size):
            client.append(match, *[act(0, 16 * batch + i + 1, action) for i in range(16)])
    _, least = output_and_peak_mib(server, "export", "small")
    lines, peak = output_and_peak_mib(server, "export", "large")
    assert peak - least < 2 * mib
    assert [len(line) > 64_000 for line in lines] == [False] + [True] * 16 * mib


@pytest.mark.parametrize("scan", [[], ["--player", "ann"]])
def test_stats_of_very_many_sources(server, client, scan):
    matches, each = 25, 4000
    source = f"""return {{ name = "many", init = function(setup) return setup end,
        apply = function(state, _, _, ctx)
            for i = 1, {each} do ctx.emit{{ kind = "k" .. i % 50, source = state.id .. i }} end
        end }}"""
    client.AddRuleset(source=source.encode(), no_check=True)
    for i in range(matches):
        client.create(f"m{i}", "many", players=["ann", "bo"], setup=payload({"id": f"{i}-"}))
        client.append(f"m{i}", act(0, 1, {}), resign(0, 2))
    stats = ["stats", "--game", "many", "--format", "csv"]
    _, least = output_and_peak_mib(server, *stats, "--kind", "k1")

    before = peak_mib(server.process)
    lines, peak = output_and_peak_mib(server, *stats, *scan)
    assert max(peak - least, peak_mib(server.process) - before) < 48
    assert len(lines) == len({line.split(b",")[0] for line in lines}) == 1 + matches * each


def test_an_import_of_many_tiny_events(server, client):
    chunks, each = 100, 10_000
    chunk = {"events": [{"action": {"proto": b""}}] * each, "continues": True}
    first = {"spec": {"match": "m", "game": "log-only"}, "continues": True}
    before = peak_mib(server.process)
    replies = client.ImportMatches({"matches": [part]} for part in [first, *[chunk] * chunks, {}])
    [result] = [result for reply in replies for result in reply.results]
    assert result.events == chunks * each
    sent_mib = chunks * each * 6 / 2**20
    assert peak_mib(server.process) - before < 10 * sent_mib + 64


def test_the_most_events_in_one_request(server, client):
    events = [{"action": {"proto": b""}, "client_hash": "0123456789abcdef"}] * 99_999
    request = {"matches": [{"spec": {"match": "m", "game": "log-only"}, "events": events}]}
    before = peak_mib(server.process)
    [reply] = client.ImportMatches([request])
    assert reply.results[0].events == len(events)
    assert peak_mib(server.process) - before < 10 * len(events) * 24 / 2**20 + 64


def test_cached_matches_with_a_large_profile(tmp_path):
    source = """return { name = "wide", profile = { text = string.rep("x", 240000) },
        init = function() return {} end, apply = function() end }"""
    with Server(tmp_path, "--cached-matches", "40000") as server:
        client = Client(server.channel)
        client.AddRuleset(source=source.encode(), no_check=True)
        before = peak_mib(server.process)
        for i in range(170):
            client.create(f"m{i}", "wide")
        # The cache may take 40 MiB, and the store's buffers as much as was written.
        assert peak_mib(server.process) - before < 40 + 40 + 50


def test_an_import_with_a_hash_for_each_event(server, client):
    chunks, each = 20, 10_000
    event = {"action": {"proto": b""}, "client_hash": "0123456789abcdef"}
    chunk = {"events": [event] * each, "continues": True}
    first = {"spec": {"match": "m", "game": "log-only"}, "continues": True}
    before = peak_mib(server.process)
    replies = client.ImportMatches({"matches": [part]} for part in [first, *[chunk] * chunks, {}])
    [result] = [result for reply in replies for result in reply.results]
    assert result.events == chunks * each
    sent_mib = chunks * each * 24 / 2**20
    assert peak_mib(server.process) - before < 10 * sent_mib + 64
