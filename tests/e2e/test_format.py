"""The hashes of docs/internals/format.md, computed from that page alone, against a server."""

import hashlib

from client import act, resign


def sha256(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def unsigned(*values):
    out = bytearray()
    for value in values:
        while value >= 0x80:
            out.append(value & 0x7F | 0x80)
            value >>= 7
        out.append(value)
    return bytes(out)


def signed(value):
    return unsigned(2 * value if value >= 0 else -2 * value - 1)


def strings(*values):
    return b"".join(unsigned(len(value)) + value for value in values)


def digest_bytes(text):
    return int(text, 16).to_bytes(8, "little")


def test_an_outsider_can_recompute_the_commitment_and_a_receipt(client):
    client.create("m", "relics", seed="any text")
    receipt = client.append("m", act(0, 1, {"start_battle": {}}), resign(0, 2)).receipt
    match = client.GetMatch(match="m", form="PAYLOAD_FORM_PROTO").match

    assert match.raw_seed == sha256(b"any text")
    assert match.seed_commitment == sha256(b"scoresheet.seed.v1", match.salt, match.raw_seed)

    # These messages have no lists or maps, so protobuf's own bytes are the canonical ones.
    chain = sha256(
        b"scoresheet.chain.v1",
        match.salt,
        strings(b"m", b"relics", b"1"),
        unsigned(0, match.seats),
        strings(match.setup.proto, match.profile.proto),
        unsigned(match.swaps, match.solo, match.origin, match.seed_source),
        signed(match.created_at.ToMilliseconds()),
        match.seed_commitment,
        strings(b""),
        digest_bytes(client.GetState(match="m", turn=0).digest),
    )
    for event in client.events("m", form="PAYLOAD_FORM_PROTO"):
        is_end = event.HasField("end")
        chain = sha256(
            chain,
            unsigned(event.sequence, event.turn, 5 if is_end else 0, event.seat, 0, event.number),
            unsigned(1) + signed(event.at.ToMilliseconds()),
            strings(event.stored_body),
            digest_bytes(event.digest),
        )
    assert receipt.chain_hash == sha256(b"scoresheet.receipt.v1", chain)
