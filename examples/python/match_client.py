"""One match, over the stubs that protoc makes. It numbers events and retries safely."""

import json
import random
import time
from collections.abc import Callable
from typing import TypeVar

import grpc
from google.protobuf.empty_pb2 import Empty
from scoresheet.v1 import determinism_service_pb2 as determinism
from scoresheet.v1 import log_service_pb2 as log
from scoresheet.v1 import replay_service_pb2 as replay
from scoresheet.v1.determinism_service_pb2_grpc import DeterminismServiceStub
from scoresheet.v1.event_pb2 import Event, NewEvent, Payload, ViewReport
from scoresheet.v1.log_service_pb2_grpc import LogServiceStub
from scoresheet.v1.match_pb2 import Match, MatchSpec, Viewer
from scoresheet.v1.replay_service_pb2_grpc import ReplayServiceStub

Response = TypeVar("Response")

SPECTATOR = Viewer(spectator=Empty())  # What it reads is safe to show to any player.
TIMEOUT_S = 10
PATIENCE_S = 60


def is_transient(failure: grpc.RpcError) -> bool:
    reason = dict(failure.trailing_metadata() or ()).get("scoresheet-reason")
    away = failure.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)
    return away or reason == "REASON_OVERLOADED"


class MatchClient:
    """Starts a match, or goes on with the one that has this spec. A refusal is a grpc.RpcError."""

    def __init__(self, channel: grpc.Channel, spec: MatchSpec, token: str = "") -> None:
        if not spec.match:
            raise ValueError("a match needs an id, or a retry would start a second one")
        self.id = spec.match
        self._log = LogServiceStub(channel)
        self._replay = ReplayServiceStub(channel)
        self._determinism = DeterminismServiceStub(channel)
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        self._call(self._log.CreateMatch, log.CreateMatchRequest(spec=spec))
        self._next_numbers = list(self.state(0).next_numbers)

    def act(self, seat: int, action: object) -> log.Receipt:
        payload = Payload(json=json.dumps(action))
        event = NewEvent(seat=seat, number=self._next_numbers[seat], action=payload)
        request = log.AppendRequest(match=self.id, events=[event])
        response: log.AppendResponse = self._call(self._log.Append, request)
        self._next_numbers[seat] += 1  # A refusal uses no number.
        return response.receipt

    def state(self, seat: int) -> replay.GetStateResponse:
        viewer = Viewer(seat=seat, as_played=True)
        request = replay.GetStateRequest(match=self.id, viewer=viewer, legal_actions=True)
        response: replay.GetStateResponse = self._call(self._replay.GetState, request)
        return response

    def header(self) -> Match:
        request = replay.GetMatchRequest(match=self.id, viewer=SPECTATOR)
        response: replay.GetMatchResponse = self._call(self._replay.GetMatch, request)
        return response.match

    def events(self) -> list[Event]:
        events: list[Event] = []
        request = replay.ListEventsRequest(match=self.id, viewer=SPECTATOR)
        while True:
            page: replay.ListEventsResponse = self._call(self._replay.ListEvents, request)
            if not page.events:
                return events
            events += page.events
            request.cursor = page.cursor

    def report(self, seat: int, turn: int, view_hash: str) -> None:
        report = ViewReport(seat=seat, turn=turn, hash=view_hash)
        request = determinism.ReportViewsRequest(match=self.id, reports=[report])
        self._call(self._determinism.ReportViews, request)

    def find_desync(self) -> determinism.FindDesyncResponse:
        request = determinism.FindDesyncRequest(match=self.id, viewer=Viewer(auditor=Empty()))
        response: determinism.FindDesyncResponse = self._call(self._determinism.FindDesync, request)
        return response

    def _call(self, method: Callable[..., Response], request: object) -> Response:
        deadline = time.monotonic() + PATIENCE_S
        pause_s = 0.05
        while True:
            try:
                return method(request, timeout=TIMEOUT_S, metadata=self._metadata)
            except grpc.RpcError as failure:
                if not is_transient(failure) or time.monotonic() > deadline:
                    raise
            time.sleep(random.uniform(pause_s / 2, pause_s))
            pause_s = min(2 * pause_s, 2)
