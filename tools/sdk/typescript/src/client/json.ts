// Actions and views as plain values, and the hash of a view.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";

/** JSON. An integer of 2^53 or more, which a `number` may round, is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const mayRound = (token: string) => /^-?\d{16,20}$/.test(token) && !Number.isSafeInteger(+token);

/** As `JSON.parse`, but it rounds no 64-bit integer. */
export function parseJson(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const tag = bytesToHex(randomBytes(16));
  const tagged = text.replace(STRING_OR_NUMBER, (token) =>
    mayRound(token) ? `"${tag}${token}"` : token,
  );
  return JSON.parse(tagged, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(tag) ? BigInt(value.slice(tag.length)) : value,
  );
}

const isIndex = (key: string) => /^(0|[1-9]\d*)$/.test(key) && +key < 2 ** 32 - 1;

/** It throws where `JSON.stringify` would write something else in silence. */
function write(value: unknown, path: string, writeNumber: (value: number) => string): string {
  if (typeof value === "bigint") return String(value);
  if (value === null || typeof value === "string" || typeof value === "boolean") {
    return JSON.stringify(value);
  }
  if (typeof value === "number" && Number.isFinite(value)) return writeNumber(value);
  if (Array.isArray(value)) {
    const last = Object.keys(value).at(-1); // Indexes come first.
    if (last !== undefined && !isIndex(last)) {
      const place = `${path}[${JSON.stringify(last)}]`;
      throw new TypeError(`${place} is a property of an array, which JSON would lose`);
    }
    const items = Array.from(value, (item, i) => write(item, `${path}[${i}]`, writeNumber));
    return `[${items.join(",")}]`;
  }
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (kind !== "Object") {
    throw new TypeError(`${path} is not JSON: ${typeof value === "number" ? value : kind}`);
  }
  const fields = Object.entries(value as object)
    .filter(([, field]) => field !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, field]) => `${JSON.stringify(key)}:${write(field, `${path}.${key}`, writeNumber)}`);
  return `{${fields.join(",")}}`;
}

/** The text of RFC 8785. */
export const canonicalJson = (value: unknown, path = "the value"): string =>
  write(value, path, String);

/** The text to send. RFC 8785 ends 2^60 in zeros, which the server would read as another integer. */
export const exactJson = (value: unknown, path = "the value"): string =>
  write(value, path, (number) =>
    String(Number.isInteger(number) && Math.abs(number) < 2 ** 64 ? BigInt(number) : number),
  );

/** The hash that the server compares with its own, to find a desync. */
export function viewHash(view: unknown): string {
  return bytesToHex(sha256(canonicalJson(view, "view")));
}
