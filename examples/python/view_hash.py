"""The hash of a view, as docs/reference/reports.md gives it, for views without fractions."""

import hashlib
import json


def canonical(value: object) -> str:
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: str(key).encode("utf-16-be"))
        return "{" + ",".join(f"{canonical(key)}:{canonical(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, float):
        raise ValueError(f"no ruleset's view holds a fraction, and this one has {value}")
    return json.dumps(value, ensure_ascii=False)


def view_hash(view: object) -> str:
    return hashlib.sha256(canonical(view).encode()).hexdigest()
