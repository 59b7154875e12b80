"""The client of Scoresheet, the official record of turn-based matches.

`Client` blocks. `scoresheet.aio.Client` is the same for asyncio.
"""

from ._blocking import Client, Referee, Seat
from ._json import canonical_json, pack, unpack, view_hash
from ._plain import FeedEntry, LegalAction, State, Update, Viewer
from .errors import (
    Conflict,
    InvalidRequest,
    NotAllowed,
    NotFound,
    Refused,
    ScoresheetError,
    Unauthenticated,
    Unavailable,
)

__all__ = [
    "Client",
    "Conflict",
    "FeedEntry",
    "InvalidRequest",
    "LegalAction",
    "NotAllowed",
    "NotFound",
    "Referee",
    "Refused",
    "ScoresheetError",
    "Seat",
    "State",
    "Unauthenticated",
    "Unavailable",
    "Update",
    "Viewer",
    "canonical_json",
    "pack",
    "unpack",
    "view_hash",
]
