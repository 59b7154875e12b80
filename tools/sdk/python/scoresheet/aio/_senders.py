"""Those who write to a live match: a seat, and the referee."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from typing import TYPE_CHECKING, Literal

import grpc

from .. import _async_io as io
from .. import errors
from .._json import pack, view_hash
from .._plain import State, Update, checked_seat
from ..v1 import determinism_service_pb2 as determinism
from ..v1 import error_pb2, event_pb2
from ..v1 import log_service_pb2 as log
from ..v1.event_pb2 import Ending, NewEvent, Proposal, ViewReport
from ..v1.log_service_pb2 import Receipt

if TYPE_CHECKING:
    from ._client import Client


class _Writer:
    """One sender's events in one match. Each method returns once its event is on disk."""

    def __init__(self, client: "Client", match: str, seat: int | None) -> None:
        self.match = match
        self._client = client
        self._seat = seat
        self._next: int | None = None
        self._unanswered: log.AppendRequest | None = None
        self._maybe_stored = False  # By an earlier attempt at the unanswered event.
        self._sending = io.Lock()

    @property
    def unsent(self) -> int:
        """How many events await an answer."""
        return int(self._unanswered is not None)

    async def send(
        self, event: NewEvent, *, expected_events: int | None = None, view: object = None
    ) -> Receipt:
        """Logs any event, such as an approval, under the next number.

        `view` is what your own copy of the rules gives after the event. Its hash is reported.
        """
        request = log.AppendRequest(
            match=self.match, events=[event], expected_events=expected_events
        )
        [event] = request.events
        if view is not None:
            event.client_hash = view_hash(view)
        if self._seat is None:
            event.sender = event_pb2.SENDER_REFEREE
        else:
            event.seat = self._seat
        async with self._sending:
            if self._unanswered is not None:
                raise errors.ScoresheetError(
                    "an earlier event is unanswered, and may be stored: call flush() first",
                    grpc.StatusCode.FAILED_PRECONDITION,
                )
            event.number = self._next or await self._count()
            self._maybe_stored = False
            return await self._append(request)

    async def flush(self) -> Receipt | None:
        """Sends the event whose answer never came, if there is one."""
        async with self._sending:
            if self._unanswered is None:
                return None
            return await self._append(self._unanswered)

    async def propose(self, profile: Mapping[str, object]) -> Receipt:
        """Proposes a profile swap. `profile` holds what differs from the game's defaults."""
        return await self.send(NewEvent(propose=Proposal(profile=pack(dict(profile)))))

    async def report(self, turn: int, view: object) -> None:
        """Reports the hash of what your own copy of the rules held after a turn."""
        referee = self._seat is None
        report = ViewReport(turn=turn, seat=self._seat, referee=referee, hash=view_hash(view))
        request = determinism.ReportViewsRequest(match=self.match, reports=[report])
        await self._client.call(request, retry=True)

    async def _count(self) -> int:
        seat = self._seat
        reply = (await self._client.state(self.match, "spectator" if seat is None else seat)).reply
        number: int = reply.next_referee_number if seat is None else reply.next_numbers[seat]
        self._next = number
        return number

    async def _append(self, request: log.AppendRequest) -> Receipt:
        connection, number = self._client._connection, request.events[0].number
        retries = connection.retries()
        self._unanswered = request
        try:
            reply: log.AppendResponse = await connection.call(request, retries)
        except (errors.Unavailable, errors.Unauthenticated):
            raise
        except errors.ScoresheetError as refusal:
            self._unanswered = None
            if refusal.reason != "ILLEGAL_EVENT":
                self._next = None  # It may be out of step, so the next event reads it again.
            raise
        finally:
            self._maybe_stored |= retries.unanswered > 0
        self._unanswered = None
        if reply.duplicate and not self._maybe_stored:
            # The server took it for a retry of another writer's equal event, and stored nothing.
            self._next = None
            message = f"another writer has used this sender's number {number}"
            detail = error_pb2.Error(reason=error_pb2.REASON_NUMBER_CONFLICT, message=message)
            raise errors.Conflict(message, grpc.StatusCode.ALREADY_EXISTS, detail)
        self._next = number + 1
        return reply.receipt


class Seat(_Writer):
    """One seat of one match, from `Client.join`."""

    def __init__(self, client: "Client", match: str, seat: int) -> None:
        super().__init__(client, match, seat)
        self.seat = seat

    async def act(
        self, action: object, *, expected_events: int | None = None, view: object = None
    ) -> Receipt:
        event = NewEvent(action=pack(action))
        return await self.send(event, expected_events=expected_events, view=view)

    async def resign(self) -> Receipt:
        return await self.send(NewEvent(end=Ending(reason=event_pb2.END_REASON_RESIGNED)))

    async def offer_draw(self) -> Receipt:
        """Offers a draw, or accepts one."""
        return await self.send(NewEvent(end=Ending(reason=event_pb2.END_REASON_AGREED)))

    async def state(
        self, *, turn: int | None = None, legal_actions: bool = False, as_played: bool = False
    ) -> State:
        state = await self._client.state(
            self.match, self.seat, turn=turn, legal_actions=legal_actions, as_played=as_played
        )
        self._skip_to(state.reply.next_numbers[self.seat])
        return state

    async def watch(
        self, *, from_start: bool = False, legal_actions: bool = False, as_played: bool = False
    ) -> AsyncGenerator[Update, None]:
        """This seat's view now, and again after each event, until the match ends."""
        updates = self._client.watch(
            self.match,
            self.seat,
            from_start=from_start,
            legal_actions=legal_actions,
            as_played=as_played,
        )
        async with aclosing(updates):
            async for update in updates:
                event = update.event
                if event is None:
                    self._skip_to(update.next_numbers[self.seat])
                elif (event.sender, event.seat) == (event_pb2.SENDER_SEAT, self.seat):
                    self._skip_to(event.number + 1)
                yield update

    def _skip_to(self, number: int) -> None:
        """Skips the numbers that another process or device has been seen to use."""
        if self._next and not self.unsent:
            self._next = max(self._next, number)


class Referee(_Writer):
    """The game's backend, which may act for any seat, and end the match in any way."""

    async def act(
        self, seat: int, action: object, *, expected_events: int | None = None, view: object = None
    ) -> Receipt:
        event = NewEvent(seat=checked_seat(seat), action=pack(action))
        return await self.send(event, expected_events=expected_events, view=view)

    async def end(
        self,
        reason: Literal["RESIGNED", "AGREED", "TIMEOUT", "ABANDONED", "DECLARED"],
        *,
        seat: int | None = None,
        winners: Sequence[int] = (),
        no_winner: bool = False,
        ranks: Sequence[int] = (),
        scores: Sequence[float] = (),
    ) -> Receipt:
        """`seat` is the one that resigned, ran out of time or left."""
        ending = Ending(
            reason=f"END_REASON_{reason}",
            winners=winners,
            no_winner=no_winner,
            ranks=ranks,
            scores=scores,
        )
        return await self.send(NewEvent(seat=seat, end=ending))
