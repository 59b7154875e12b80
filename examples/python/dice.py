"""Scoresheet's random streams, as docs/reference/determinism.md gives them."""

import hashlib

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

WORDS = 2**32


def seed_of(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


class Stream:
    """One purpose's dice in one match."""

    def __init__(self, seed: bytes, name: str) -> None:
        key = hashlib.sha256(b"scoresheet.random.v1" + seed + name.encode()).digest()
        counter_and_nonce = bytes(16)
        self._keystream = Cipher(algorithms.ChaCha20(key, counter_and_nonce), None).encryptor()

    def word(self) -> int:
        return int.from_bytes(self._keystream.update(bytes(4)), "little")

    def below(self, bound: int) -> int:
        while (word := self.word()) >= WORDS - WORDS % bound:
            pass  # The last, partial run of `bound` values would favour the low ones.
        return word % bound

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)
