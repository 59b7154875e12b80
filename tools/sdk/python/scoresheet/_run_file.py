"""The match file of an offline run, as the message that imports it."""

import json
from typing import Any

from google.protobuf.json_format import ParseDict

from ._json import pack
from .v1.log_service_pb2 import ImportedMatch


def _parse_line(number: int, line: str) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = {**json.loads(line)}
    except (ValueError, TypeError) as cause:
        raise ValueError(f"line {number} of the run is not a JSON object") from cause
    for name in ("setup", "profile", "action"):
        if fields.get(name) is not None:
            fields[name] = {"json": pack(fields[name]).json}
    if end := fields.get("end"):
        end["reason"] = f"END_REASON_{end.get('reason')}"
    return fields


def parse_run(file: str) -> ImportedMatch:
    lines = enumerate(file.removeprefix("\ufeff").split("\n"), 1)
    parsed = [_parse_line(number, line) for number, line in lines if line.strip()]
    if not parsed:
        raise ValueError("the run is empty")
    spec, *events = parsed
    rest = {name: spec.pop(name, None) for name in ("at", "expect", "challenge")}
    match = ImportedMatch()
    ParseDict({"spec": spec, "events": events, **rest}, match)
    return match
