"""Actions and views as plain values, and the hash of a view."""

import hashlib
import json
from decimal import Context, Decimal
from typing import Any

from .v1.event_pb2 import Payload


def pack(value: object) -> Payload:
    return Payload(json=json.dumps(value, allow_nan=False))


def unpack(payload: Payload) -> Any:
    """A payload's value. It is None if the payload is unset, or hidden from the viewer."""
    return json.loads(payload.json) if payload.json else None


def _number(value: float) -> str:
    """As JavaScript writes it."""
    if value == 0:
        return "0"
    digits = Decimal(repr(value)).normalize(Context())  # The caller's context may round.
    return format(digits, "f" if -7 < digits.adjusted() < 21 else "e")


def _canonical(value: object) -> str:
    if isinstance(value, dict):
        fields = sorted(value.items(), key=lambda field: str(field[0]).encode("utf-16-be"))
        pairs = (f"{_canonical(key)}:{_canonical(item)}" for key, item in fields)
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_canonical, value)) + "]"
    if isinstance(value, float):
        return _number(value)
    return json.dumps(value, ensure_ascii=False)


def canonical_json(value: object) -> str:
    """What `pack` sends, as the text of RFC 8785, but with all the digits of an integer."""
    return _canonical(unpack(pack(value)))


def view_hash(view: object) -> str:
    """The hash that the server compares with its own, to find a desync."""
    return hashlib.sha256(canonical_json(view).encode()).hexdigest()
