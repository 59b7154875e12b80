"""What the client does otherwise under asyncio. _blocking_io.py has the same names."""

import inspect
from asyncio import Lock, sleep
from collections.abc import Awaitable, Callable

from grpc import aio as api

__all__ = ["Lock", "TokenFunction", "api", "get_token", "sleep"]

TokenFunction = Callable[[], str | Awaitable[str]]


async def get_token(function: TokenFunction) -> str:
    token = function()
    return str(await token if inspect.isawaitable(token) else token)
