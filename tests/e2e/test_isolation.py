"""Play comes first: no caller, script or job holds up another, and work ends with its caller."""

import os
import queue
import re
import socket
import time
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import grpc
import pytest
from client import AUDITOR, METHODS, Client, act, move, payload, refusal, resign, shuffle
from harness import PATIENCE_S
from scoresheet.v1.audit_service_pb2 import ErasePlayerRequest
from scoresheet.v1.determinism_service_pb2 import VerifyRequest
from scoresheet.v1.log_service_pb2 import AppendRequest
from scoresheet.v1.replay_service_pb2 import ListEventsRequest
from test_http import GET_MATCH, JSON, send
from test_tokens import post as http_post
from test_watching import scrape
from tokens import KeyedServer, bearing

MIB = 2**20
# An action costs as many steps as it says, or else as the profile does.
SPIN = """return {name = "spin", profile = {steps = 0},
  init = function() return {} end,
  apply = function(_, _, action, ctx)
    for _ = 1, action.steps or ctx.profile.steps do end
  end}"""
SLOW = 1_500_000  # Steps, within the budget.
NAMED = 10_000  # Verifying one slow match so many times would take minutes.


def add_spin(client):
    client.AddRuleset(source=SPIN.encode(), no_check=True)


def slow_match(client):
    add_spin(client)
    client.create("slow", "spin", players=["ann"])
    client.append("slow", *[act(0, n + 1, {"steps": SLOW}) for n in range(4)])


def raw(channel, name):
    """A method that takes and gives bytes."""
    method = METHODS[name]
    path = f"/{method.containing_service.full_name}/{name}"
    streams = name in ("Verify", "AppendStream", "ImportMatches")
    return channel.unary_stream(path) if streams else channel.unary_unary(path)


def field(number, content):
    """A length-delimited field."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n % 128 + 128]) + varint(n // 128)

    return varint(number * 8 + 2) + varint(len(content)) + content


def bearer(token):
    return [("authorization", f"Bearer {token}")]


def peak_mib(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def processor_seconds(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def wait_until_busy(server):
    before, deadline = processor_seconds(server), time.monotonic() + PATIENCE_S
    while processor_seconds(server) < before + 0.3:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def work_until_idle(server):
    """The processor time that the server takes from now until it rests, up to a few seconds."""
    start = last = processor_seconds(server)
    while last < start + 5:
        time.sleep(1)
        before, last = last, processor_seconds(server)
        if last - before < 0.04:
            break
    return last - start


def test_large_polls_take_nothing_from_play_or_from_other_readers(tmp_path):
    with KeyedServer(tmp_path) as server:
        backend = server.as_("backend")
        backend.create("m")
        poll = ListEventsRequest(match="m", wait_ms=60_000).SerializeToString()
        padded = poll + field(1000, b"x" * (4 * MIB - 100))
        token = bearer(server.token("player", rate=100_000))
        polls = [
            raw(server.channel, "ListEvents").future(padded, metadata=token) for _ in range(40)
        ]
        while sum(poll.done() for poll in polls) < 8:
            time.sleep(0.05)
        assert {p.code() for p in polls if p.done()} == {grpc.StatusCode.RESOURCE_EXHAUSTED}

        backend.create("other", profile={"json": "{}".ljust(MIB)})
        assert backend.append("other", move(0, 1, "e4")).receipt.events == 1
        other = bearer(server.token("player", match="other"))
        poll = ListEventsRequest(match="other").SerializeToString()
        assert raw(server.channel, "ListEvents")(poll + padded[-4 * MIB + 94 :], metadata=other)


def test_a_poll_that_is_cancelled_gives_its_memory_back(server, client):
    client.create("m")
    poll = ListEventsRequest(match="m", wait_ms=60_000).SerializeToString()
    call = raw(server.channel, "ListEvents").future(poll + field(1000, b"x" * MIB))

    def wait_for_admitted(condition):
        deadline = time.monotonic() + PATIENCE_S / 2
        while not condition(scrape(f"{server.url}/metrics")["admitted_bytes",]):
            assert time.monotonic() < deadline
            time.sleep(0.05)

    wait_for_admitted(lambda size: size > MIB)
    call.cancel()
    wait_for_admitted(lambda size: size == 0)


def test_a_script_that_loops_holds_up_no_other_game(server, client):
    endless = 'return {name = "endless", init = function() return {} end, '
    endless += "apply = function() while true do tostring(1.5) end end}"
    client.AddRuleset(source=endless.encode(), no_check=True)
    add_spin(client)
    client.create("lua", "spin")
    client.create("chess")
    matches = [client.CreateMatch(spec={"game": "endless"}).match.match for _ in range(64)]
    requests = [AppendRequest(match=match, events=[act(0, 1, {})]) for match in matches]
    stuck = [raw(server.channel, "Append").future(one.SerializeToString()) for one in requests]
    stuck[0].exception()

    client.append("chess", move(0, 1, "e4"))
    client.append("lua", act(0, 1, {}))
    assert sum(call.done() for call in stuck) < len(stuck) / 2


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is no core to spare")
def test_a_runaway_that_is_retried_leaves_a_core_to_play(server, client):
    def nanoseconds_on_every_core():
        threads = Path(f"/proc/{server.process.pid}/task").iterdir()
        everywhere = [one for one in threads if os.sched_getaffinity(int(one.name)) == cores]
        return sum(int((one / "schedstat").read_text().split()[0]) for one in everywhere)

    def run_away():
        endless = act(0, 1, {"steps": 10**9})
        refusal("FAILED_PRECONDITION", "SCRIPT_FAULT", lambda: client.append("m", endless))

    cores = os.sched_getaffinity(server.process.pid)
    add_spin(client)
    client.create("m", "spin")
    run_away()
    before, start = nanoseconds_on_every_core(), processor_seconds(server)
    while processor_seconds(server) < start + 0.5:
        run_away()
    assert nanoseconds_on_every_core() - before < 0.3e9
    assert client.append("m", act(0, 1, {})).receipt.events == 1


def test_batches_for_a_script_hold_up_no_other_match_of_its_game(server, client):
    add_spin(client)
    matches = [client.CreateMatch(spec={"game": "spin"}).match.match for _ in range(os.cpu_count())]
    client.create("other", "spin")
    requests = [AppendRequest(match=match, events=slow_events()[:300]) for match in matches]
    batches = [raw(server.channel, "Append").future(one.SerializeToString()) for one in requests]
    wait_until_busy(server)
    client.append("other", act(0, 1, {}))
    assert not any(call.done() for call in batches)
    assert [call.exception() for call in batches] == [None] * len(batches)


def test_jobs_take_no_thread_from_reads(tmp_path):
    with KeyedServer(tmp_path) as server:
        slow_match(server.as_("admin"))
        request = VerifyRequest(matches=["slow"] * NAMED).SerializeToString()
        token = bearer(server.token("admin"))
        jobs = [raw(server.channel, "Verify")(request, metadata=token) for _ in range(32)]
        erasure = ErasePlayerRequest(player="ann").SerializeToString()
        erasures = [
            raw(server.channel, "ErasePlayer").future(erasure, metadata=token) for _ in "ab"
        ]
        wait_until_busy(server)

        before = processor_seconds(server)
        assert server.as_("support").GetMatch(match="slow", viewer=AUDITOR).match.turns == 4
        assert processor_seconds(server) - before < 2
        for call in jobs + erasures:
            call.cancel()


def test_a_page_ends_when_its_time_is_up(client):
    slow_match(client)
    pages = client.Verify(matches=["slow"] * NAMED)
    assert 0 < next(pages).matches < 500
    pages.cancel()


def test_pages_that_were_cut_for_time_leave_nothing_out(client):
    add_spin(client)
    for number in range(40):
        client.create(f"m{number}", "spin")
        client.append(f"m{number}", act(0, 1, {}), act(0, 2, {}), act(0, 3, {"steps": SLOW}))
    assert list(client.Verify(all=True))[-1].matches == 40
    patch = payload({"steps": SLOW})
    pages = list(client.Preview(filter={"game": "spin"}, profile=patch, viewer=AUDITOR))
    assert pages[-1].matches == 40


def cheap_long_match(client):
    add_spin(client)
    client.create("long", "spin")
    client.append("long", *[act(0, n + 1, {}) for n in range(10_000)])


def slow_events():
    return [act(0, n + 1, {"steps": SLOW}) for n in range(10_000)]


def start_verify(server, client):
    slow_match(client)
    return client.Verify(matches=["slow"] * NAMED)


def start_preview(server, client):
    cheap_long_match(client)
    return client.Preview(match="long", profile=payload({"steps": SLOW}), viewer=AUDITOR)


def start_import(server, client):
    add_spin(client)
    match = {"spec": {"match": "m", "game": "spin", "seed": "s"}, "events": slow_events()}
    return client.ImportMatches([{"matches": [match]}])


def start_large_append(server, client):
    add_spin(client)
    client.create("m", "spin")
    request = AppendRequest(match="m", events=slow_events())
    return raw(server.channel, "Append").future(request.SerializeToString())


LONG_WORK = [start_verify, start_preview, start_import, start_large_append]


@pytest.mark.parametrize("start", LONG_WORK)
def test_work_stops_when_its_caller_leaves(server, client, start):
    call = start(server, client)
    wait_until_busy(server)
    call.cancel()
    assert work_until_idle(server) < 2


@pytest.mark.parametrize("streamed", [False, True])
def test_a_small_batch_for_a_script_stops_when_its_caller_leaves(server, client, streamed):
    add_spin(client)
    client.create("m", "spin")
    request = AppendRequest(match="m", events=slow_events()[:1000])
    if streamed:
        call = client.AppendStream([{"appends": [request]}])
    else:
        call = raw(server.channel, "Append").future(request.SerializeToString())
    wait_until_busy(server)
    call.cancel()
    assert work_until_idle(server) < 2
    assert client.GetMatch(match="m", viewer=AUDITOR).match.events == 0


def test_a_scan_stops_when_its_caller_leaves(server, client):
    add_spin(client)
    before = processor_seconds(server)
    for number in range(100):
        client.create(f"m{number}", "spin")
        client.append(f"m{number}", *[act(0, n, {"steps": SLOW}) for n in (1, 2)], resign(1, 1))
    whole = processor_seconds(server) - before
    list(client.QueryStats(filter={"game": "spin"}, wait=True))
    call = client.QueryStats(filter={"game": "spin"}, segment_by=["label.mode"])
    assert not next(call).done
    call.cancel()
    assert work_until_idle(server) < whole / 4


def test_a_verify_stops_within_a_match(server, client):
    add_spin(client)
    client.create("m", "spin")
    before = processor_seconds(server)
    client.append("m", *slow_events()[:400])
    whole = processor_seconds(server) - before
    call = client.Verify(matches=["m"])
    wait_until_busy(server)
    call.cancel()
    assert work_until_idle(server) < whole / 4


def test_work_stops_when_its_caller_hangs_up_over_http(server, client):
    add_spin(client)
    client.create("m", "spin")
    body = AppendRequest(match="m", events=slow_events()).SerializeToString()
    url = urlsplit(server.url)
    with socket.create_connection((url.hostname, url.port)) as connection:
        head = f"POST /scoresheet.v1.LogService/Append HTTP/1.1\r\nHost: {url.netloc}\r\n"
        head += f"Content-Type: application/proto\r\nContent-Length: {len(body)}\r\n\r\n"
        connection.sendall(head.encode() + body)
        wait_until_busy(server)
    assert work_until_idle(server) < 4
    assert client.GetMatch(match="m", viewer=AUDITOR).match.events == 0
    assert not client.ListAttempts(match="m").attempts


@pytest.mark.parametrize("start", LONG_WORK)
def test_sigterm_stops_whatever_runs(server, client, start):
    call = start(server, client)
    wait_until_busy(server)
    assert server.stop() == 0
    assert "did not stop" not in server.log.read_text()
    with pytest.raises(grpc.RpcError, match="the server is shutting down") as stopped:
        call.result() if start is start_large_append else list(call)
    assert stopped.value.code() == grpc.StatusCode.UNAVAILABLE
    server.channel.close()
    server.start()
    assert list(Client(server.channel).Verify(all=True))[-1].failed == 0


def test_a_retry_cannot_repeat_one_event_again_and_again(client):
    client.create("m")
    client.append("m", *shuffle(0, 4))
    error = refusal(
        "INVALID_ARGUMENT", "INVALID_REQUEST", lambda: client.append("m", *shuffle(0, 1) * 1000)
    )
    assert error.event_index == 1
    assert client.append("m", *shuffle(0, 4)).duplicate


def test_a_batch_counts_against_the_rate_by_its_size(tmp_path):
    with KeyedServer(tmp_path, "--rate", "backend=1") as server:
        server.as_("admin").create("m")
        backend = server.as_("backend")
        backend.append("m", *shuffle(0, 10_000))
        refusal("RESOURCE_EXHAUSTED", "OVERLOADED", backend.GetCaller)


def test_a_large_request_counts_against_the_rate_and_the_next_is_not_read(tmp_path):
    with KeyedServer(tmp_path, "--rate", "backend=5") as server:
        token = server.token("backend")
        backend = bearing(server.channel, token)
        refusal("NOT_FOUND", "UNKNOWN_MATCH", lambda: backend.append("m", act(0, 1, "x" * 2 * MIB)))
        # A request that is never sent: only a refusal made beforehand can answer it.
        unsent = queue.Queue()
        get_caller = server.channel.stream_unary("/scoresheet.v1.AccessService/GetCaller")
        call = partial(get_caller, iter(unsent.get, None), metadata=bearer(token), timeout=10)
        refusal("RESOURCE_EXHAUSTED", "OVERLOADED", call)
        unsent.put(None)


@pytest.mark.parametrize("end", ["}", ""], ids=["padded", "unparsed"])
def test_a_body_counts_as_it_was_sent(tmp_path, end):
    with KeyedServer(tmp_path, "--rate", "backend=5") as server:
        headers = JSON | dict(bearer(server.token("backend")))
        send(server, GET_MATCH, '{"match":"m"'.ljust(2 * MIB) + end, headers)
        status, _, said = send(server, GET_MATCH, "{}", headers)
        assert (status, b"large batch or request" in said) == (429, True)


def test_a_long_import_does_not_use_up_the_rate_halfway(tmp_path):
    with KeyedServer(tmp_path, "--rate", "backend=5") as server:
        first = {"spec": {"match": "m", "game": "log-only"}, "continues": True}
        chunk = {"events": [{"action": payload({"data": "x" * 60_000})}] * 10, "continues": True}
        parts = ({"matches": [part]} for part in [first, chunk, chunk, {}])
        *_, last = server.as_("backend").ImportMatches(parts)
        assert last.results[0].events == 20


def test_the_reply_to_a_full_batch_of_refusals_fits_a_stock_client(client):
    source = 'return {name = "no", init = function() return {} end, '
    source += 'apply = function(_, _, _, ctx) ctx.reject(("no "):rep(1000)) end}'
    client.AddRuleset(source=source.encode(), no_check=True)
    client.create("m", "no")
    append = {"match": "m", "events": [act(0, 1, {})]}
    [reply] = client.AppendStream([{"appends": [append] * 4096}])
    assert all("no no" in result.error.message for result in reply.results)
    assert reply.ByteSize() < 3 * MIB


def empty(number, count):
    return field(number, b"") * count


FLOODS = {
    "appends": ("AppendStream", empty(1, 2_000_000), "appends"),
    "events": ("Append", empty(2, 2_000_000), "events"),
    "matches": ("ImportMatches", empty(1, 2_000_000), "matches"),
    "reports": ("ImportMatches", field(1, empty(6, 2_000_000)), "items"),
    "unknown fields": ("GetMatch", empty(15, 2_000_000), "items"),
    "a field of the wrong type": ("GetMatch", b"\x08\x00" * 2_000_000, "items"),
    "labels": ("ListMatches", field(1, empty(3, 250_000)), "labels"),
    "labels in many pieces": ("ListMatches", field(1, empty(3, 200)) * 1000, "labels"),
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_list_past_its_limit_is_refused_before_it_is_parsed(server, flood):
    name, request, unit = FLOODS[flood]
    before = peak_mib(server)
    call = lambda: list(raw(server.channel, name)(request))  # noqa: E731
    assert unit in refusal("RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", call).message
    assert peak_mib(server) - before < 64


def test_a_json_request_has_the_same_limits(server):
    def post(call, request):
        return http_post(server.url, call, "", request)[1]

    before = peak_mib(server)
    assert "values" in post("LogService/Append", {"events": [{}] * 1_000_000})["message"]
    assert peak_mib(server) - before < 64
    labels = {str(n): "" for n in range(257)}
    assert (
        "256 labels" in post("ReplayService/ListMatches", {"filter": {"labels": labels}})["message"]
    )


def test_chunks_of_empty_reports_are_not_held_without_bound(server):
    chunk = field(1, b"\x18\x01" + empty(6, 95_000))
    call = server.channel.stream_stream("/scoresheet.v1.LogService/ImportMatches")
    before = peak_mib(server)
    *_, last = call(iter([chunk] * 32 + [field(1, b"")]))
    assert b"reports" in last
    assert peak_mib(server) - before < 10 * 32 * len(chunk) / MIB + 64
