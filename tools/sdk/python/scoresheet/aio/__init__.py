"""The client for asyncio. blocking.sed makes the blocking one from this folder."""

from ._client import Client
from ._senders import Referee, Seat

__all__ = ["Client", "Referee", "Seat"]
