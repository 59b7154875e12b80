"""A server's matches: making them, and reading them."""

import math
import secrets
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Any, Literal

from google.protobuf.message import Message

from .. import _async_io as io
from .. import _channel, errors
from .._json import pack, unpack
from .._plain import FeedEntry, State, Update, Viewer, checked_seat, pack_viewer
from .._run_file import parse_run
from ..v1 import access_service_pb2 as access
from ..v1 import challenge_service_pb2 as challenges
from ..v1 import log_service_pb2 as log
from ..v1 import replay_service_pb2 as replay
from ..v1.match_pb2 import Match, MatchSpec
from ._connection import Connection
from ._senders import Referee, Seat


class Client:
    """A Scoresheet server, at gRPC's HOST:PORT. One client serves any number of matches.

    `token` may be a function, which is called at first and whenever the server refuses the last.
    `timeout` is that of one attempt at a call, and `patience` is how long it is retried.
    """

    def __init__(
        self,
        address: str,
        token: str | io.TokenFunction = "",
        *,
        tls: bool = False,
        ca_file: str | Path | None = None,
        plaintext: bool = False,
        timeout: float = 10,
        patience: float = 60,
    ) -> None:
        secret = bool(token) and not plaintext
        channel = _channel.open_channel(
            io.api, address, tls=tls, ca_file=ca_file, must_encrypt=secret
        )
        self._connection = Connection(channel, token, timeout, patience)

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Cancels every call and stream."""
        await self._connection.close()

    async def create(
        self,
        game: str,
        *,
        match: str = "",
        players: Sequence[str] = (),
        setup: Mapping[str, object] | None = None,
        profile: Mapping[str, object] | None = None,
        **spec: Any,
    ) -> Match:
        """Starts a match, under a random id if it has none. The same again changes nothing.

        `spec` is any other field of a MatchSpec, such as `labels` or `seed`.
        """
        for name, value in (("players", players), ("public_labels", spec.get("public_labels"))):
            if isinstance(value, str):
                raise TypeError(f"{name} must be a list, not a str")
        whole = MatchSpec(
            game=game,
            match=match or secrets.token_hex(16),
            players=players,
            setup=None if setup is None else pack(dict(setup)),
            profile=None if profile is None else pack(dict(profile)),
            **spec,
        )
        reply: log.CreateMatchResponse
        reply = await self._connection.call(log.CreateMatchRequest(spec=whole))
        return reply.match

    async def join(self, match: str, seat: int) -> Seat:
        """Takes a seat, and goes on from its next number."""
        writer = Seat(self, match, checked_seat(seat))
        await writer._count()
        return writer

    async def referee(self, match: str) -> Referee:
        writer = Referee(self, match, None)
        await writer._count()
        return writer

    async def issue_token(
        self, match: str, seat: int | None = None, *, subject: str = "", lifetime_s: int = 0
    ) -> str:
        """A token for one seat of a match or, with no seat, for watching it."""
        request = access.IssueTokenRequest(
            match=match, seat=seat, subject=subject, lifetime_s=lifetime_s
        )
        reply: access.IssueTokenResponse = await self._connection.call(request)
        return reply.token

    async def issue_challenge_token(
        self, challenge: str, subject: str, *, lifetime_s: int = 0
    ) -> str:
        """A token with which `subject` may play a challenge."""
        request = access.IssueTokenRequest(
            challenge=challenge, subject=subject, lifetime_s=lifetime_s
        )
        reply: access.IssueTokenResponse = await self._connection.call(request)
        return reply.token

    async def match(self, match: str, viewer: Viewer = "spectator") -> Match:
        """A match's header and progress."""
        request = replay.GetMatchRequest(match=match, viewer=pack_viewer(viewer))
        reply: replay.GetMatchResponse = await self._connection.call(request)
        return reply.match

    async def state(
        self,
        match: str,
        viewer: Viewer = "spectator",
        *,
        turn: int | None = None,
        legal_actions: bool = False,
        as_played: bool = False,
    ) -> State:
        """The latest state, or that right after `turn`."""
        request = replay.GetStateRequest(
            match=match,
            turn=turn,
            viewer=pack_viewer(viewer, as_played),
            legal_actions=legal_actions,
        )
        return await self._read(request, None)

    async def watch(
        self,
        match: str,
        viewer: Viewer = "spectator",
        *,
        from_start: bool = False,
        legal_actions: bool = False,
        as_played: bool = False,
    ) -> AsyncGenerator[Update, None]:
        """The view now or at turn 0, and again after each event, until the match ends."""
        who = pack_viewer(viewer, as_played)

        async def state_at(turn: int | None, patience: float | None) -> State:
            request = replay.GetStateRequest(
                match=match, turn=turn, viewer=who, legal_actions=legal_actions
            )
            return await self._read(request, patience)

        first = await state_at(0 if from_start else None, None)
        yield Update(
            turn=first.turn,
            events=first.events,
            view=first.view,
            legal_actions=first.legal_actions,
            outcome=first.outcome,
            next_numbers=first.reply.next_numbers,
        )
        if first.outcome is not None:
            return
        request = replay.StreamMatchRequest(
            match=match, viewer=who, after=first.events, follow=True, views=True
        )
        header = Match()
        async with aclosing(self._connection.stream(lambda: request, math.inf)) as pages:
            async for page in pages:
                header = page.match if page.HasField("match") else header
                for event in page.events:
                    ended = header.finished and event.sequence == header.events
                    latest = event.sequence >= max(header.events, page.events[-1].sequence)
                    listing = legal_actions and latest and not ended
                    state = await state_at(event.turn, math.inf) if listing else None
                    yield Update(
                        turn=event.turn,
                        events=event.sequence,
                        view=unpack(event.view),
                        legal_actions=state.legal_actions if state else [],
                        outcome=header.outcome if ended else None,
                        event=event,
                        action=unpack(event.action),
                        effects=event.effects,
                    )
                    if ended:
                        return
                if page.cursor:
                    request.cursor, request.after = page.cursor, 0

    async def feed(
        self,
        *,
        cursor: str = "",
        games: Sequence[str] = (),
        only_finished: bool = False,
        viewer: Literal["spectator", "auditor"] = "spectator",
    ) -> AsyncGenerator[FeedEntry, None]:
        """What happens in all matches, in one order and without end."""
        request = replay.StreamFeedRequest(
            cursor=cursor,
            games=[games] if isinstance(games, str) else games,
            only_finished=only_finished,
            viewer=pack_viewer(viewer),
            follow=True,
        )
        async with aclosing(self._connection.stream(lambda: request)) as pages:
            async for page in pages:
                for place, item in enumerate(page.items, 1):
                    yield FeedEntry(
                        item, page.cursor if place == len(page.items) else request.cursor
                    )
                request.cursor = page.cursor or request.cursor

    async def feed_cursor(self) -> str:
        """The cursor of the feed's end. A feed from it gives all that happens after this call."""
        request = replay.StreamFeedRequest(from_now=True, viewer=pack_viewer("spectator"))
        cursors: list[str] = [
            page.cursor async for page in self._connection.stream(lambda: request)
        ]
        return cursors[0]

    async def import_match(self, match: log.ImportedMatch) -> log.ImportResult:
        """Stores a match that was played elsewhere. The same match again is a `duplicate`."""
        request = log.ImportMatchesRequest(matches=[match])
        pages = self._connection.stream(lambda: request)
        results: list[log.ImportResult] = [each async for page in pages for each in page.results]
        if results[0].HasField("error"):
            raise errors.from_detail(results[0].error)
        return results[0]

    async def challenge(self, challenge: str) -> challenges.GetChallengeResponse:
        """A challenge's terms, and the player's `tries_left`."""
        reply: challenges.GetChallengeResponse
        reply = await self._connection.call(challenges.GetChallengeRequest(challenge=challenge))
        return reply

    async def upload_run(self, match_file: str) -> log.ImportResult:
        """Stores an offline run, from its match file's text. A retry is a `duplicate`."""
        return await self.import_match(parse_run(match_file))

    async def leaderboard(
        self, challenge: str, *, limit: int = 0, around: str | None = None
    ) -> challenges.GetLeaderboardResponse:
        """The best places, or those `around` a player's."""
        request = challenges.GetLeaderboardRequest(challenge=challenge, limit=limit, around=around)
        reply: challenges.GetLeaderboardResponse = await self._connection.call(request)
        return reply

    async def call(self, request: Message, *, retry: bool = False) -> Any:
        """Makes the unary call that takes `request`. Set `retry` only if it is safe to repeat."""
        return await self._connection.call(request, self._connection.retries(None if retry else 0))

    def stream(self, request: Message) -> AsyncGenerator[Any, None]:
        """Makes the streaming call that takes `request`. It ends if the connection drops."""
        return self._connection.stream(lambda: request, 0)

    async def _read(self, request: replay.GetStateRequest, patience: float | None) -> State:
        async def read(after: int) -> replay.GetStateResponse:
            request.legal_actions_after = after
            reply: replay.GetStateResponse
            reply = await self._connection.call(request, self._connection.retries(patience))
            return reply

        state = await read(0)
        while state.legal_actions_cut:
            more = await read(len(state.legal_actions))
            if more.events != state.events:
                state = await read(0)
            else:
                state.legal_actions.extend(more.legal_actions)
                state.legal_actions_cut = more.legal_actions_cut
        return State.of(state)
