"""The server as a gRPC peer and as a process."""

import queue
import subprocess

import grpc
import pytest
from client import SERVICES, Client, move, payload, refusal, shuffle
from google.protobuf import any_pb2, descriptor_pb2, descriptor_pool, message_factory
from harness import PATIENCE_S, PROGRAM
from scoresheet.v1.error_pb2 import REASON_NUMBER_GAP, Error
from scoresheet.v1.log_service_pb2 import AppendStreamRequest

FULL_NAMES = [f"scoresheet.v1.{service}Service" for service in SERVICES]

# Debian has no Python stubs for health or reflection, and their messages are short enough to spell.
SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


def text_field(number, text):
    return bytes([number << 3 | 2, len(text)]) + text.encode()


def check_health(server, name):
    check = server.channel.unary_unary("/grpc.health.v1.Health/Check")
    return check(text_field(1, name), timeout=PATIENCE_S)


def reflect(server, request):
    method = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
    return next(server.channel.stream_stream(method)(iter([request]), timeout=PATIENCE_S))


def failure_of(call):
    with pytest.raises(grpc.RpcError) as caught:
        call()
    return caught.value


def test_health_knows_the_server_and_each_service(server):
    for name in ["", *FULL_NAMES]:
        assert check_health(server, name) == SERVING
    assert failure_of(lambda: check_health(server, "other")).code() == grpc.StatusCode.NOT_FOUND


def test_reflection_lists_and_describes_the_services(server):
    listing = reflect(server, text_field(7, "*"))  # list_services
    for name in [*FULL_NAMES, "grpc.health.v1.Health"]:
        assert name.encode() in listing
        assert b".proto" in reflect(server, text_field(4, name))  # file_containing_symbol


def test_reflection_lists_extensions_only_of_a_type_that_exists(server):
    for name, known in [("scoresheet.v1.Event", True), ("no.Such", False)]:
        reply = reflect(server, text_field(6, name))  # all_extension_numbers_of_type
        assert (b"no such" not in reply) == known


def test_reflection_describes_each_games_messages(server, client):
    rulesets = [r for r in client.ListRulesets().rulesets if r.name != "log-only"]  # It takes JSON.
    assert rulesets
    for ruleset in rulesets:
        symbol = f"{ruleset.proto_package}.Action"
        reply = reflect(server, text_field(4, symbol))  # file_containing_symbol
        assert f"scoresheet/{ruleset.name}/v1/".encode() in reply


def test_calls_and_streams_fail_with_trailers(client):
    for call in [lambda: client.GetMatch(match="lost"), lambda: client.events("lost")]:
        assert "lost" in refusal("NOT_FOUND", "UNKNOWN_MATCH", call).message
    refusal("NOT_FOUND", "UNKNOWN_GAME", lambda: client.create("m", game="quoits"))
    refusal("INVALID_ARGUMENT", "INVALID_CURSOR", lambda: list(client.StreamFeed(cursor="?")))


def rich_status(failure):
    """The google.rpc.Status of a failure. Debian has no stub for it."""
    file = descriptor_pb2.FileDescriptorProto(name="status.proto", syntax="proto3")
    fields = file.message_type.add(name="Status").field
    fields.add(name="code", number=1, type="TYPE_INT32")
    fields.add(name="message", number=2, type="TYPE_STRING")
    fields.add(name="details", number=3, type="TYPE_BYTES", label="LABEL_REPEATED")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    status = message_factory.MessageFactory(pool).GetPrototype(pool.FindMessageTypeByName("Status"))
    return status.FromString(dict(failure.trailing_metadata())["grpc-status-details-bin"])


def test_a_failure_has_the_standard_status_details(client):
    client.create("m")
    failure = failure_of(lambda: client.append("m", move(0, 5, "e4")))
    status, error = rich_status(failure), Error()
    assert (status.code, status.message) == (failure.code().value[0], failure.details())
    assert any_pb2.Any.FromString(status.details[0]).Unpack(error)
    assert (error.reason, error.next_number) == (REASON_NUMBER_GAP, 1)

    for letter in "x棋":
        profile = payload({"presets": [f"{n}{letter * 80}" for n in range(30)]})
        failure = failure_of(lambda p=profile: client.create("long", profile=p))
        assert rich_status(failure).message == failure.details()


def test_a_long_message_is_cut_to_fit_the_trailers(client):
    profile = payload({"presets": [str(n) + "é\a" * 30 for n in range(30)]})
    error = refusal(
        "INVALID_ARGUMENT", "INVALID_PROFILE", lambda: client.create("m", profile=profile)
    )
    assert error.message.endswith("...")
    assert 1490 < len(error.message.encode()) <= 1503


def test_sizes_past_a_limit_are_refused(client):
    client.create("m")
    error = refusal(
        "RESOURCE_EXHAUSTED", "LIMIT_EXCEEDED", lambda: client.append("m", move(0, 1, "e" * 2**21))
    )
    assert "action" in error.message
    failure = failure_of(lambda: client.append("m", move(0, 1, "e" * 2**22)))
    assert failure.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert str(2**22) in failure.details()
    assert client.events("m") == []


def test_a_stream_fails_at_a_request_that_does_not_decode(server, client):
    client.create("m")
    good = AppendStreamRequest(appends=[{"match": "m", "events": [move(0, 1, "e4")]}])
    method = server.channel.stream_stream("/scoresheet.v1.LogService/AppendStream")
    responses = method(iter([good.SerializeToString(), b"\xff"]), timeout=PATIENCE_S)
    assert next(responses)
    refusal("INVALID_ARGUMENT", "INVALID_REQUEST", lambda: next(responses))
    assert len(client.events("m")) == 1


def test_calls_dropped_at_any_point_leave_nothing_that_holds_up_a_shutdown(server, client):
    client.create("m")
    requests = [{"appends": [{"match": "m", "events": [event]}]} for event in shuffle(0, 40)]
    for attempt in range(100):
        streams = [
            client.AppendStream(requests),
            client.StreamMatch(match="m", follow=True),
            client.StreamFeed(follow=True),
            client.Verify(all=True),
        ]
        for stream in streams:
            if attempt % 2:
                next(stream)
            stream.cancel()
    assert list(client.Verify(all=True))[-1].passed
    assert server.stop() == 0


def test_an_address_that_cannot_be_used_is_refused(server, tmp_path):
    for address, cause in [
        (server.address, "in use"),
        ("0.0.0.0:0", "loopback"),
        ("[::]:0", "loopback"),
        ("127.0.0.1", "HOST:PORT"),
        ("127.0.0.1:65536", "HOST:PORT"),
    ]:
        command = [PROGRAM, "serve", "--data", tmp_path / "other", "--listen", address]
        result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
        assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


def test_a_server_gets_its_port_back_straight_after_a_crash(server, client):
    client.create("m")
    address = server.address
    server.kill()
    server.start(address)
    assert server.address == address
    assert Client(server.channel).GetMatch(match="m").match.game == "chess"


def test_sigterm_stops_a_server_that_has_followers_and_open_streams(server, client):
    client.create("m")
    requests = queue.Queue()
    requests.put({"appends": [{"match": "m", "events": [move(0, 1, "e4")]}]})
    writer = client.AppendStream(iter(requests.get, None))
    assert next(writer).results[0].HasField("stored")
    followers = [client.StreamMatch(match="m", follow=True), client.StreamFeed(follow=True)]
    for follower in followers:
        next(follower)
    health = server.channel.unary_stream("/grpc.health.v1.Health/Watch")(b"")
    assert next(health) == SERVING

    assert server.stop() == 0

    assert next(health) == NOT_SERVING
    for follower in followers:
        assert failure_of(lambda f=follower: list(f)).code() == grpc.StatusCode.UNAVAILABLE
    assert failure_of(lambda: next(writer)).code().name in ("UNAVAILABLE", "CANCELLED")
    requests.put(None)
    server.start()
    assert len(Client(server.channel).events("m")) == 1


def test_a_method_that_does_not_exist_is_unimplemented(server):
    call = server.channel.unary_unary("/scoresheet.v1.LogService/DropAll")
    assert failure_of(lambda: call(b"", timeout=PATIENCE_S)).code() == grpc.StatusCode.UNIMPLEMENTED
