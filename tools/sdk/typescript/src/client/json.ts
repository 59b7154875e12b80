// Actions and views as plain values, and the hash of a view.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";

/** JSON. An integer that a `number` would round is a `bigint`. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const wouldRound = (token: string) => /^-?\d{16,20}$/.test(token) && String(+token) !== token;

/** As `JSON.parse`, but it rounds no 64-bit integer. */
export function parseJson(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const tag = bytesToHex(randomBytes(16));
  const tagged = text.replace(STRING_OR_NUMBER, (token) =>
    wouldRound(token) ? `"${tag}${token}"` : token,
  );
  return JSON.parse(tagged, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(tag) ? BigInt(value.slice(tag.length)) : value,
  );
}

/** The text of RFC 8785. It throws where `JSON.stringify` would write something else in silence. */
export function canonicalJson(value: unknown, path = "the value"): string {
  if (typeof value === "bigint") return String(value);
  if (value === null || typeof value === "string" || typeof value === "boolean") {
    return JSON.stringify(value);
  }
  if (Number.isFinite(value)) return JSON.stringify(value);
  if (Array.isArray(value)) {
    return `[${Array.from(value, (item, i) => canonicalJson(item, `${path}[${i}]`)).join(",")}]`;
  }
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (kind !== "Object") {
    throw new TypeError(`${path} is not JSON: ${typeof value === "number" ? value : kind}`);
  }
  const fields = Object.entries(value as object)
    .filter(([, field]) => field !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, field]) => `${JSON.stringify(key)}:${canonicalJson(field, `${path}.${key}`)}`);
  return `{${fields.join(",")}}`;
}

/** The hash that the server compares with its own, to find a desync. */
export function viewHash(view: unknown): string {
  return bytesToHex(sha256(canonicalJson(view, "view")));
}
