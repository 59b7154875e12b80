"""The hash of a view, as docs/reference/reports.md gives it."""

import hashlib
import json
from decimal import Decimal


def number(value: float) -> str:
    """As JavaScript writes it."""
    if value == 0:
        return "0"
    digits = Decimal(repr(value)).normalize()
    return format(digits, "f" if -7 < digits.adjusted() < 21 else "e")


def canonical(value: object) -> str:
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: str(key).encode("utf-16-be"))
        return "{" + ",".join(f"{canonical(key)}:{canonical(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, float):
        return number(value)
    return json.dumps(value, ensure_ascii=False)


def view_hash(view: object) -> str:
    return hashlib.sha256(canonical(view).encode()).hexdigest()
