"""Metrics and logs tell how the server is doing, and nothing about who plays."""

import base64
import json
import re
import time
import urllib.error
import urllib.request

import grpc
import pytest
from cli import Cli
from client import AUDITOR, move, refusal, resign
from harness import PATIENCE_S, ROOT
from prometheus_client.parser import text_string_to_metric_families
from tokens import KeyedServer, bearing


def get(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, timeout=PATIENCE_S) as response:
        return response.read().decode()


def scrape(url):
    """Each sample, under its name and its labels' values in the order of their names."""
    return {
        (
            sample.name.removeprefix("scoresheet_"),
            *(v for _, v in sorted(sample.labels.items())),
        ): sample.value
        for family in text_string_to_metric_families(get(url))
        for sample in family.samples
    }


def await_sample(url, key, value):
    deadline = time.monotonic() + PATIENCE_S
    while scrape(url).get(key) != value:
        assert time.monotonic() < deadline, key
        time.sleep(0.02)


def test_the_metrics_count_what_happened_and_are_all_in_the_docs(server, client, tmp_path):
    url = f"{server.url}/metrics"
    client.create("m")
    client.append("m", move(0, 1, "e4"), move(1, 1, "e5"))
    refusal("FAILED_PRECONDITION", "ILLEGAL_EVENT", lambda: client.append("m", move(0, 2, "e5")))
    list(client.AppendStream([{"appends": [{"match": "m", "events": [move(0, 2, "d4")]}]}]))
    client.events("m")
    follower = client.StreamMatch(match="m", follow=True)
    next(follower)

    samples = scrape(url)
    expected = {
        ("calls_total", "OK", "Append"): 1,
        ("calls_total", "FAILED_PRECONDITION", "Append"): 1,
        ("calls_total", "OK", "AppendStream"): 1,
        ("calls_total", "OK", "StreamMatch"): 1,
        ("call_seconds_count", "Append"): 2,
        ("events_total",): 3,
        ("commit_failures_total",): 0,
        ("calls_total", "DATA_LOSS", "GetState"): 0,  # Or an alert would miss the first.
        ("calls_total", "INTERNAL", "Append"): 0,
    }
    assert {key: samples[key] for key in expected} == expected
    assert samples[("commit_seconds_count",)] >= 3
    assert samples[("commit_seconds_sum",)] > 0
    await_sample(url, ("open_streams", "StreamMatch"), 1)
    follower.cancel()
    await_sample(url, ("open_streams", "StreamMatch"), 0)
    await_sample(url, ("calls_total", "CANCELLED", "StreamMatch"), 1)

    cli = Cli("--server", server.address)
    cli("backup", tmp_path / "backup")
    cli("prune", "--older-than", "1d", "--yes")
    page = (ROOT / "docs/reference/server.md").read_text().split("## Metrics")[1].split("\n## ")[0]
    documented = re.findall(r"^\| `(?!webhook)(\w+)`", page, re.MULTILINE)
    assert sorted(re.findall(r"^# TYPE scoresheet_(\w+)", get(url), re.MULTILINE)) == sorted(
        documented
    )


def test_no_token_seed_or_player_is_in_the_log_or_the_metrics(tmp_path):
    player, seed, label = "zenobia-4417", "the-secret-seed", "zq@example.com"
    options = ["--log-format", "json", "--log-level", "debug", "--metrics", "127.0.0.1:0"]
    with KeyedServer(tmp_path, *options) as server:
        tokens = [server.token(role, sub=player) for role in ("admin", "player")]
        tokens += [server.token("player", sub=player, exp=1), tokens[1][:-4] + "AAAA"]
        admin, *seats = (bearing(server.channel, token) for token in tokens)
        admin.create("m", players=[player, "bo"], seed=seed, labels={"email": label})
        raw_seed = admin.GetMatch(match="m", viewer=AUDITOR).match.raw_seed
        seats[0].append("m", move(0, 1, "e4"))
        for mistake in [
            lambda: seats[0].append("m", move(0, 2, player)),
            lambda: seats[1].GetState(match="m"),
            lambda: seats[2].GetState(match="m"),
            lambda: admin.GetMatch(match=player),
            lambda: admin.create("m", seed=seed + "!"),
            lambda: admin.create("n", game=seed),
        ]:
            with pytest.raises(grpc.RpcError):
                mistake()
        admin.append("m", resign(1, 1))
        admin.ErasePlayer(player=player)

        metrics = get(re.search(r"metrics: (http\S+/metrics)", server.log.read_text())[1])
        with pytest.raises(urllib.error.HTTPError, match="403"):
            get(f"{server.url}/metrics")
        server.stop()

    log = server.log.read_text()
    secrets = [
        player,
        seed,
        label,
        server.secret,
        raw_seed.hex(),
        base64.b64encode(raw_seed).decode(),
    ]
    secrets += [part for token in tokens for part in token.split(".")]
    assert [secret for secret in secrets if secret in log + metrics] == []
    assert 'code="UNAUTHENTICATED",method="GetState"} 2' in metrics

    lines = [json.loads(line) for line in log.splitlines()]
    assert all({"time", "level", "message"} <= set(line) for line in lines)
    calls = [line for line in lines if line["message"] == "call"]
    assert len(calls) == 11
    assert (calls[4]["method"], calls[4]["reason"]) == ("GetState", "REASON_TOKEN_EXPIRED")
    assert all(call["ms"] >= 0 for call in calls)
