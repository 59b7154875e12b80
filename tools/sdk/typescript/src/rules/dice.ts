// The server's dice. docs/reference/determinism.md has the algorithm.

import { chacha20 } from "@noble/ciphers/chacha.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";

const WORDS = 2 ** 32;
const WORDS_PER_BLOCK = 16;

/** How many words each stream has given, which is all that changes. */
export type Drawn = Map<string, number>;

export class Dice {
  readonly #seed: Uint8Array;
  readonly #keys = new Map<string, Uint8Array>();

  constructor(seed: string) {
    this.#seed = sha256(seed);
  }

  /** Uniform from 0 up to, but not including, `bound`. */
  below(drawn: Drawn, stream: string, bound: number): number {
    for (;;) {
      const place = drawn.get(stream) ?? 0;
      drawn.set(stream, place + 1);
      const word = this.#word(stream, place);
      if (word < WORDS - (WORDS % bound)) return word % bound;
    }
  }

  #word(stream: string, place: number): number {
    const key =
      this.#keys.get(stream) ??
      sha256(concatBytes(utf8ToBytes("scoresheet.random.v1"), this.#seed, utf8ToBytes(stream)));
    this.#keys.set(stream, key);
    const counter = Math.floor(place / WORDS_PER_BLOCK);
    const zeros = new Uint8Array(4 * WORDS_PER_BLOCK);
    const block = chacha20(key, new Uint8Array(12), zeros, undefined, counter);
    return new DataView(block.buffer).getUint32(4 * (place % WORDS_PER_BLOCK), true);
  }
}
