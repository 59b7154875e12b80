"""What the client does otherwise when it blocks. _async_io.py has the same names."""

from collections.abc import Callable
from threading import Lock
from time import sleep

import grpc as api

__all__ = ["Lock", "TokenFunction", "api", "get_token", "sleep"]

TokenFunction = Callable[[], str]


def get_token(function: TokenFunction) -> str:
    return function()
