"""What the client does otherwise under asyncio. _blocking_io.py has the same names."""

import inspect
from asyncio import FIRST_COMPLETED, Event, Lock, create_task, sleep, wait
from collections.abc import Awaitable, Callable, Coroutine

from grpc import aio as api

__all__ = ["Event", "Lock", "TokenFunction", "api", "get_token", "sleep", "within"]

TokenFunction = Callable[[], str | Awaitable[str]]


async def get_token(function: TokenFunction) -> object:
    token = function()
    return await token if inspect.isawaitable(token) else token


async def within(timeout: float, stop: Event, work: Coroutine[None, None, str]) -> str | None:
    """None if the time runs out or `stop` is set, and then the work is cancelled."""
    task, stopping = create_task(work), create_task(stop.wait())
    try:
        await wait([task, stopping], timeout=timeout, return_when=FIRST_COMPLETED)
        return task.result() if task.done() else None
    finally:
        task.cancel()
        stopping.cancel()
