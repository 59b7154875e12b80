"""Checks a case file by docs/reference/evidence.md alone: its signatures, commitment and chain.

    python3 check_case.py CASE_FILE PUBLIC_KEY.pem

It does not replay the match: that takes the game's rules, and `scoresheet case verify`.
"""

import hashlib
import json
import sys
from base64 import b64decode
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

Json = dict[str, Any]

# In the order of their numbers, from 1.
ENUMS = {
    "swaps": ["SWAP_POLICY_NOBODY", "SWAP_POLICY_REFEREE", "SWAP_POLICY_SEATS"],
    "origin": ["ORIGIN_LIVE", "ORIGIN_IMPORTED", "ORIGIN_SIMULATED", "ORIGIN_FORKED"],
    "seed_source": ["SEED_SOURCE_SERVER", "SEED_SOURCE_CALLER"],
}


def sha256(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def enc(*values: int | str | bytes) -> bytes:
    parts = [value.encode() if isinstance(value, str) else value for value in values]
    return b"".join(varint(p) if isinstance(p, int) else varint(len(p)) + p for p in parts)


def zigzag(text: str) -> int:
    return 2 * int(text) if int(text) >= 0 else -2 * int(text) - 1


def raw(message: Json, field: str) -> bytes:
    return b64decode(message.get(field, ""))


def fixed64(message: Json, field: str) -> bytes:
    return int(message.get(field, 0)).to_bytes(8, "little")


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")


def require_signed(key: Ed25519PublicKey, signed: Json, text: str, what: str) -> None:
    try:
        key.verify(raw(signed, "signature"), text.encode())
    except InvalidSignature:
        require(False, what)


def identity_hash(identity: Json) -> bytes:
    if "erased_hash" in identity:
        return raw(identity, "erased_hash")
    key = enc(1, identity["label"]) if "label" in identity else enc(0, identity["seat"])
    value = enc(identity.get("value", ""))
    return sha256(b"scoresheet.identity.v1", raw(identity, "salt"), key, value)


def number_field(tag: bytes, message: Json, field: str) -> bytes:
    return tag + varint(int(message[field]) % 2**64) if field in message else b""


def fork_point(parent: Json) -> bytes:
    """In protobuf's wire format, with its fields in order."""
    resumptions = [
        number_field(b"\x08", resumption, "after") + number_field(b"\x10", resumption, "at_ms")
        for resumption in parent.get("resumptions", [])
    ]
    return b"".join(
        [
            b"\x0a" + enc(parent["match"]),
            number_field(b"\x10", parent, "turn"),
            *(b"\x1a" + enc(match) for match in parent.get("open_ancestors", [])),
            number_field(b"\x20", parent, "imported"),
            *(b"\x2a" + enc(resumption) for resumption in resumptions),
        ]
    )


def start_chain(opening: Json) -> bytes:
    header = opening["header"]
    commitment = sha256(b"scoresheet.seed.v1", raw(header, "salt"), raw(header, "seed"))
    require(commitment == raw(opening, "seed_commitment"), "the seed commitment")
    if "script" in opening or "module" in opening:
        script_hash = header["version"].partition("-")[0]  # The rest names its sandbox.
        script = opening.get("script", "").encode() + b64decode(opening.get("module", ""))
        require(sha256(script).hex() == script_hash, "the script")
    hashes = [identity_hash(identity) for identity in opening.get("identities", [])]
    swaps, origin, seed_source = (names.index(header[field]) + 1 for field, names in ENUMS.items())
    return sha256(
        b"scoresheet.chain.v1",
        raw(header, "salt"),
        enc(opening["match"], header["game"], header["version"], header.get("sandbox", 0)),
        enc(header["seats"], raw(header, "setup"), raw(header, "profile")),
        enc(swaps, header.get("solo", False), origin, seed_source),
        enc(zigzag(header.get("created_at_ms", "0"))),
        commitment,
        enc(sha256(*hashes) if hashes else b""),
        enc(fork_point(header["parent"])) if "parent" in header else b"",
        enc("started_at", zigzag(header["started_at_ms"])) if "started_at_ms" in header else b"",
        enc("challenge", header["challenge"]) if header.get("challenge") else b"",
        fixed64(header, "start_digest"),
    )


def extend_chain(chain: bytes, event: Json) -> bytes:
    counts = enc(*(event[f] for f in ["sequence", "turn", "kind", "seat", "sender", "number"]))
    at = enc(1, zigzag(event["at_ms"])) if "at_ms" in event else enc(0)
    return sha256(chain, counts, at, enc(raw(event, "body")), fixed64(event, "digest"))


def check(case: bytes, key: Ed25519PublicKey) -> str:
    *lines, seal = case.splitlines(keepends=True)
    sealed = f"scoresheet.case.v1\n{sha256(*lines).hex()}\n"
    require_signed(key, json.loads(seal), sealed, "the seal")
    first, opening, *events, closing = map(json.loads, lines)
    require(first in ({"scoresheet_case": 1}, {"scoresheet_case": 2}), "the format")

    chain = start_chain(opening)
    for event in events:
        chain = extend_chain(chain, event)
    chain_hash = sha256(b"scoresheet.receipt.v1", chain)
    head = f"scoresheet.receipt.v1\n{opening['match']}\n{len(events)}\n{chain_hash.hex()}\n"
    require_signed(key, closing["head"], head, "the chain")
    return f"Passed: match {opening['match']}, {len(events)} events, {opening['header']['origin']}"


if __name__ == "__main__":
    case_path, key_path = map(Path, sys.argv[1:])
    public_key = load_pem_public_key(key_path.read_bytes())
    if not isinstance(public_key, Ed25519PublicKey):
        sys.exit("That is not an Ed25519 key.")
    print(check(case_path.read_bytes(), public_key))
