"""Short ways to say the calls that tests make most. Requests are written as dicts."""

import json
from importlib import import_module

import grpc
import pytest
from google.protobuf import symbol_database
from harness import PATIENCE_S, ROOT
from scoresheet.v1.error_pb2 import Error, Reason

PROTOS = sorted((ROOT / "proto/scoresheet/v1").glob("*_service.proto"))
SERVICES = [proto.stem.removesuffix("_service").capitalize() for proto in PROTOS]
AUDITOR = {"auditor": {}}
METHODS = {
    method.name: method
    for service in SERVICES
    for method in import_module(f"scoresheet.v1.{service.lower()}_service_pb2")
    .DESCRIPTOR.services_by_name[f"{service}Service"]
    .methods
}


class Client:
    """Every method of every service: `client.GetMatch(match="m")`.

    A two-way stream takes an iterable of dicts instead.
    """

    def __init__(self, channel):
        for service in SERVICES:
            module = f"scoresheet.v1.{service.lower()}_service_pb2"
            stub = getattr(import_module(f"{module}_grpc"), f"{service}ServiceStub")(channel)
            for name, method in vars(stub).items():
                request_type = symbol_database.Default().GetSymbol(f"scoresheet.v1.{name}Request")
                setattr(self, name, _bind(method, request_type))

    def create(self, match, game="chess", **spec):
        return self.CreateMatch(spec={"match": match, "game": game, **spec})

    def append(self, match, *events, **fields):
        return self.Append(match=match, events=events, **fields)

    def events(self, match, **fields):
        return [event for page in self.StreamMatch(match=match, **fields) for event in page.events]


def _bind(method, request_type):
    if isinstance(method, grpc.StreamStreamMultiCallable):
        return lambda requests: method((request_type(**r) for r in requests), timeout=PATIENCE_S)
    return lambda **fields: method(request_type(**fields), timeout=PATIENCE_S)


def first_answer(client, name, request):
    """The reply, or a stream's first page."""
    two_way = name in ("AppendStream", "ImportMatches")
    answer = getattr(client, name)([request]) if two_way else getattr(client, name)(**request)
    if not isinstance(answer, grpc.Call):
        return answer
    page = next(answer, None)
    answer.cancel()
    return page


def payload(value):
    return {"json": json.dumps(value)}


def act(seat, number, action):
    return {"seat": seat, "number": number, "action": payload(action)}


def move(seat, number, text):
    return act(seat, number, {"move": text})


def resign(seat, number):
    return {"seat": seat, "number": number, "end": {"reason": "END_REASON_RESIGNED"}}


def shuffle(start, stop):
    """Half-moves `start` to `stop`, from 0, of a chess game whose knights go out and back."""
    cycle = ["Nf3", "Nf6", "Ng1", "Ng8"]
    return [move(ply % 2, ply // 2 + 1, cycle[ply % 4]) for ply in range(start, stop)]


def code_of(call, *arguments, **fields):
    """The name of the status code that the call ends with."""
    try:
        call(*arguments, **fields)
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def refusal(code, reason, call):
    """Checks that `call` fails in this way, with trailers that agree, and returns its Error."""
    with pytest.raises(grpc.RpcError) as caught:
        call()
    failure = caught.value
    assert failure.code().name == code, failure.details()
    trailers = dict(failure.trailing_metadata())
    error = Error.FromString(trailers["scoresheet-error-bin"])
    assert trailers["scoresheet-reason"] == Reason.Name(error.reason) == f"REASON_{reason}"
    assert (error.code, error.message) == (failure.code().value[0], failure.details())
    return error
