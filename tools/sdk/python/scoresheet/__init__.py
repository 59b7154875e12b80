"""The client of Scoresheet, the official record of turn-based matches."""

from ._view_hash import view_hash

__all__ = ["view_hash"]
