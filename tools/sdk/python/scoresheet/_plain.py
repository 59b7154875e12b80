"""The API's messages, with plain values in place of their payloads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import index
from typing import Any, Literal, SupportsIndex

from google.protobuf.empty_pb2 import Empty

from ._json import unpack
from .v1 import match_pb2
from .v1.event_pb2 import Effect, Event
from .v1.match_pb2 import Outcome
from .v1.replay_service_pb2 import FeedItem, GetStateResponse

Viewer = int | Literal["spectator", "auditor"]


def checked_seat(seat: object) -> int:
    if isinstance(seat, SupportsIndex) and not isinstance(seat, bool) and index(seat) >= 0:
        return index(seat)
    raise TypeError(f"seat must be a whole number from 0, not {seat!r}")


def pack_viewer(viewer: Viewer, as_played: bool = False) -> match_pb2.Viewer:
    if viewer == "spectator":
        return match_pb2.Viewer(spectator=Empty(), as_played=as_played)
    if viewer == "auditor":
        return match_pb2.Viewer(auditor=Empty(), as_played=as_played)
    if not isinstance(viewer, int):
        raise ValueError(f'a viewer is a seat, "spectator" or "auditor", not {viewer!r}')
    return match_pb2.Viewer(seat=checked_seat(viewer), as_played=as_played)


@dataclass(frozen=True)
class LegalAction:
    seat: int
    action: Any
    description: str


@dataclass(frozen=True)
class State:
    """A state, as its viewer may see it."""

    turn: int
    events: int
    view: Any
    profile: Any
    legal_actions: Sequence[LegalAction]
    outcome: Outcome | None
    reply: GetStateResponse = field(repr=False)  # Timers, proposals, offers and the rest.

    @staticmethod
    def of(reply: GetStateResponse) -> "State":
        return State(
            turn=reply.turn,
            events=reply.events,
            view=unpack(reply.state),
            profile=unpack(reply.profile),
            legal_actions=[
                LegalAction(legal.seat, unpack(legal.action), legal.description)
                for legal in reply.legal_actions
            ],
            outcome=reply.outcome if reply.HasField("outcome") else None,
            reply=reply,
        )


@dataclass(frozen=True)
class Update:
    """A view, and the event that led to it. The first update of a watch has no event."""

    turn: int
    events: int
    view: Any
    legal_actions: Sequence[LegalAction]  # If asked for, and no later update is already waiting.
    outcome: Outcome | None  # Set in the last update.
    event: Event | None = None
    action: Any = None  # The event's, if it is one and the viewer may see it.
    effects: Sequence[Effect] = ()
    next_numbers: Sequence[int] = ()  # In the first update, the number of each seat's next event.


@dataclass(frozen=True)
class FeedEntry:
    item: FeedItem
    cursor: str  # Save it once the item is handled. Resuming skips nothing, but may repeat a few.
