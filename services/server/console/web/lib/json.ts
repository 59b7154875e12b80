// Payloads as plain JSON, for the code that serves every game alike.

import {
  type DescMessage,
  fromJson,
  type JsonObject,
  type JsonValue,
  type MessageShape,
} from "@bufbuild/protobuf";
import type { Payload } from "@proto/v1/event_pb";

export type { JsonObject, JsonValue };

declare global {
  interface JSON {
    rawJSON?: (text: string) => JsonValue;
    isRawJSON?: (value: unknown) => boolean;
  }
}

/** An integer past 2^53 stays as its digits, which `JSON.stringify` writes back unchanged. */
export function exactNumber(value: number, text = String(value)): JsonValue {
  if (Number.isSafeInteger(value) || !/^-?\d+$/.test(text)) return value;
  if (!JSON.rawJSON) throw new Error(`this browser would round ${text}; use a newer one`);
  return JSON.rawJSON(String(BigInt(text)));
}

export const isNumber = (value: unknown) => typeof value === "number" || JSON.isRawJSON?.(value);

export const isBranch = (value: unknown): value is JsonObject | JsonValue[] =>
  typeof value === "object" && value !== null && !isNumber(value);

export const isObject = (value: unknown): value is JsonObject =>
  isBranch(value) && !Array.isArray(value);

export const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** Throws an error fit to show, which calls the text `what`. */
export function parseObject(text: string, what: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(text.trim() || "{}", (_, parsed: unknown, context?: { source: string }) =>
      typeof parsed === "number" ? exactNumber(parsed, context?.source) : parsed,
    );
  } catch (error) {
    throw new Error(`${what} is not JSON: ${(error as Error).message}`);
  }
  if (!isObject(value)) throw new Error(`${what} must be a JSON object, in braces.`);
  return value;
}

export function unpack(payload: Payload | undefined): JsonObject {
  return payload?.form.case === "json" ? parseObject(payload.form.value, "The payload") : {};
}

export function pack(value: JsonObject) {
  return { form: { case: "json", value: JSON.stringify(value) } } as const;
}

export function typed<Schema extends DescMessage>(
  schema: Schema,
  value: JsonObject,
): MessageShape<Schema> {
  return fromJson(schema, value, { ignoreUnknownFields: true });
}

export function childOf(value: JsonValue | undefined, key: string): JsonValue | undefined {
  return isBranch(value) && Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;
}

/** As the server merges a patch: objects field by field, and anything else whole. */
export function merged(base: JsonObject, patch: JsonObject): JsonObject {
  const changes = Object.entries(patch).map(([key, value]): [string, JsonValue] => {
    const was = childOf(base, key);
    return [key, isObject(was) && isObject(value) ? merged(was, value) : value];
  });
  return { ...base, ...Object.fromEntries(changes) };
}

/** Spelt as the API spells paths: `per_type[2].hp_bonus`. */
export function childPath(path: string, parent: JsonValue, key: string): string {
  if (Array.isArray(parent)) return `${path}[${key}]`;
  return path ? `${path}.${key}` : key;
}

/** Every number, text and flag, with its path. */
export function leaves(value: JsonValue, path = ""): [string, JsonValue][] {
  if (!isBranch(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, child]) =>
    leaves(child, childPath(path, value, key)),
  );
}
