"""Each limit, through the API, at its value and just past it.

A match's events and bytes are counted in tests/engine/core, and states and effects in
tests/services/log, where reaching them takes less time.
"""

import grpc
import pytest
from cli import Cli
from client import AUDITOR, act, payload, refusal
from harness import ROOT
from scoresheet.v1.log_service_pb2 import AppendRequest

KIB, MIB = 2**10, 2**20
NIM = (ROOT / "examples/lua/nim.lua").read_bytes()


def padded(size):
    return {"json": "{}".ljust(size)}


def create(client, **spec):
    return client.CreateMatch(spec={"game": "log-only", **spec})


def in_match(client, *events, **spec):
    return client.append(create(client, **spec).match.match, *events)


def proposals(client, count):
    events = [{"number": n + 1, "propose": {"profile": payload({})}} for n in range(count)]
    return in_match(client, *events, seats=2)


def nested(client, levels):
    """The script's own profile is free-form, and so may be as deep as JSON may."""
    game = client.AddRuleset(source=NIM).ruleset.name
    text = '{"a":' * levels + "1" + "}" * levels
    return create(client, game=game, setup={"json": text})


def dispute(client, ticket="t", note="n"):
    return client.OpenDispute(match=create(client).match.match, ticket=ticket, note=note)


LIMITS = {
    "action": (64 * KIB, lambda c, n: in_match(c, {"number": 1, "action": padded(n)})),
    "profile": (MIB, lambda c, n: create(c, profile=padded(n))),
    "setup": (MIB, lambda c, n: create(c, setup=padded(n))),
    "script": (MIB, lambda c, n: c.AddRuleset(source=NIM.ljust(n))),
    "nesting": (64, nested),
    "seats": (64, lambda c, n: create(c, seats=n)),
    "proposals": (100, proposals),
    "match id": (128, lambda c, n: create(c, match="m" * n)),
    "player id": (256, lambda c, n: create(c, players=["p" * n])),
    "label name": (256, lambda c, n: create(c, labels={"k" * n: "v"})),
    "labels": (256, lambda c, n: create(c, labels={str(i): "v" for i in range(n)})),
    "label bytes": (64 * KIB, lambda c, n: create(c, labels={"k": "v" * (n - 1)})),
    "profile name": (256, lambda c, n: c.SaveProfile(owner="o", name="n" * n, game="chess")),
    "ticket": (128, lambda c, n: dispute(c, ticket="t" * n)),
    "note": (8 * KIB, lambda c, n: dispute(c, note="n" * n)),
    "events in a request": (
        16_384,
        lambda c, n: in_match(c, *[act(0, i + 1, {}) for i in range(n)]),
    ),
    "appends in a request": (4096, lambda c, n: list(c.AppendStream([{"appends": [{}] * n}]))),
    "matches in a request": (4096, lambda c, n: list(c.ImportMatches([{"matches": [{}] * n}]))),
    "items in a request": (
        100_000,
        lambda c, n: list(c.ImportMatches([{"matches": [{"events": [{}] * (n - 1)}]}])),
    ),
    "matches to verify": (16_384, lambda c, n: next(c.Verify(matches=[create(c).match.match] * n))),
    "any other list": (
        256,
        lambda c, n: c.ListMatches(filter={"labels": {str(i): "v" for i in range(n)}}),
    ),
    "long poll": (
        60_000,
        lambda c, n: c.ListEvents(
            match=in_match(c, act(0, 1, {})).receipt.match, viewer=AUDITOR, wait_ms=n
        ),
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_takes_its_value_and_names_it_one_past(client, name):
    limit, use = LIMITS[name]
    use(client, limit)
    error = refusal("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", lambda: use(client, limit + 1))
    assert f"at most {limit} " in error.message


def test_a_request_has_at_most_4_mib(client):
    def send(size):
        overhead = AppendRequest(match="m" * 3 * MIB).ByteSize() - 3 * MIB
        with pytest.raises(grpc.RpcError) as caught:
            client.Append(match="m" * (size - overhead))
        return caught.value.details()

    assert "4194304" not in send(4 * MIB)  # It is read, and refused for what it says.
    assert "4194304" in send(4 * MIB + 1)


@pytest.mark.parametrize("excess", [0, 1])
def test_a_pgn_game_has_at_most_16_mib(tmp_path, excess):
    """It is measured up to its result."""
    start = "1. e4\n"
    size = 16 * MIB + excess - len(start)
    filler = ("{" + "x" * (KIB - 3) + "}\n") * (size // KIB) + " " * (size % KIB)
    text = start + filler + "*\n"
    done = Cli("--data", tmp_path / "data")("import", "-", "--json", input=text, status=excess)
    assert ("at most 16 MiB" in done.stdout + done.stderr) == bool(excess)
