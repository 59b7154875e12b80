"""What the client does otherwise when it blocks. _async_io.py has the same names."""

from collections.abc import Callable
from threading import Event, Lock
from time import sleep

import grpc as api

__all__ = ["Event", "Lock", "TokenFunction", "api", "get_token", "sleep", "within"]

TokenFunction = Callable[[], str]


def get_token(function: TokenFunction) -> object:
    return function()


def within(_timeout: float, _stop: Event, result: str) -> str | None:
    """The work is done already: a thread cannot be interrupted."""
    return result
