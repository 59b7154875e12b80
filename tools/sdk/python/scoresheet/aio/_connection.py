"""Calls that outlive an outage and an expired token."""

import math
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from typing import Any

import grpc
from google.protobuf.message import Message

from .. import _async_io as io
from .. import _channel, errors
from .._retry import Retries


def _checked(token: object) -> str:
    if not isinstance(token, str):
        raise TypeError(f"a token is a str, not {type(token).__name__}")
    return token.strip()


class Connection:
    def __init__(
        self, channel: Any, token: str | io.TokenFunction, timeout: float, patience: float
    ) -> None:
        self._channel = channel
        self._source = token
        self._timeout = timeout
        self._patience = patience
        self._token = None if callable(token) else _checked(token or "")
        self._ever_renewed = False
        self._renewing = io.Lock()
        self._closed = io.Event()

    async def close(self) -> None:
        self._closed.set()
        await self._channel.close()

    def retries(self, patience: float | None = None) -> Retries:
        return Retries(self._patience if patience is None else patience, callable(self._source))

    async def call(self, request: Message, retries: Retries | None = None) -> Any:
        retries = retries or self.retries()
        while True:
            token = None
            try:
                token = await self._current_token()
                method = self._channel.unary_unary(*_channel.route(type(request)))
                metadata = _channel.metadata(token)
                retries.unanswered += 1
                reply = await method(request, timeout=self._timeout, metadata=metadata)
                retries.unanswered -= 1
                return reply
            except (grpc.RpcError, errors.Unavailable) as error:
                failure = self._failure(error, token)
            if token is not None and not errors.may_have_run(failure):
                retries.unanswered -= 1
            await self._pause(retries.pause_after(failure))

    async def stream(
        self, request: Callable[[], Message], patience: float | None = None
    ) -> AsyncGenerator[Any, None]:
        """After a drop it sends what `request` then returns.

        Once the server has answered, it waits out any outage, unless `patience` is given.
        """
        retries = self.retries(patience)
        while True:
            token = call = None
            try:
                token, message = await self._current_token(), request()
                # A two-way call with one request is a server stream on the wire.
                method = self._channel.unary_stream(*_channel.route(type(message)))
                metadata = (*_channel.metadata(token), ("scoresheet-heartbeat", "true"))
                call = method(message, metadata=metadata)
                async for page in call:
                    # One that cannot resume must not begin again, even with a new token.
                    retries = Retries(0, False) if patience == 0 else self.retries(math.inf)
                    yield page
                return
            except (grpc.RpcError, errors.Unavailable) as error:
                failure = self._failure(error, token)
            finally:
                if call is not None:
                    call.cancel()
            await self._pause(retries.pause_after(failure))

    async def _current_token(self) -> str:
        token = self._token
        if token is None and not self._closed.is_set():
            token = await io.within(self._timeout, self._closed, self._renew())
        if self._closed.is_set():
            raise errors.ScoresheetError("the client is closed", grpc.StatusCode.CANCELLED)
        if token is None:
            message = f"no token: its function did not answer in {self._timeout} s"
            raise errors.Unavailable(message, grpc.StatusCode.DEADLINE_EXCEEDED)
        return token

    async def _renew(self) -> str:
        async with self._renewing:  # Calls that find it expired together share one renewal.
            if self._token is None and callable(self._source):
                try:
                    self._token = _checked(await io.get_token(self._source))
                except OSError as cause:
                    if not self._ever_renewed:
                        raise
                    # A function that has worked before is taken to have an outage of its own.
                    code = grpc.StatusCode.UNAVAILABLE
                    raise errors.Unavailable(f"no token: {cause}", code) from cause
                self._ever_renewed = True
            return self._token or ""

    def _failure(self, error: Exception, token: str | None) -> errors.ScoresheetError:
        if self._closed.is_set():
            return errors.ScoresheetError("the client is closed", grpc.StatusCode.CANCELLED)
        failure = error if isinstance(error, errors.Unavailable) else errors.from_rpc(error)
        refused = isinstance(failure, errors.Unauthenticated)
        if refused and callable(self._source) and self._token == token:
            self._token = None
        return failure

    async def _pause(self, seconds: float) -> None:
        await io.sleep(seconds)
        # gRPC completes a connection only while a call waits for it. Left to its fallback timer, a
        # restarted server is found seconds late.
        with suppress(grpc.RpcError):
            if seconds > 0 and not self._closed.is_set():
                probe = self._channel.unary_unary("/grpc.health.v1.Health/Check")
                await probe(b"", timeout=0.25, wait_for_ready=True)
