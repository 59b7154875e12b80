// The match file of an offline run, as the message that imports it.

import { fromJson, type JsonObject } from "@bufbuild/protobuf";
import { type ImportedMatch, ImportedMatchSchema } from "#proto/v1/log_service_pb";
import { canonicalJson, parseJson } from "./json.js";

const payload = (value: unknown) => (value == null ? null : { json: canonicalJson(value) });

function parseLine(line: string, index: number): JsonObject[] {
  try {
    return line.trim() ? [parseJson(line.trim()) as JsonObject] : [];
  } catch (cause) {
    throw new TypeError(`line ${index + 1} of the run is not JSON`, { cause });
  }
}

function eventOf({ action, end, ...event }: JsonObject): JsonObject {
  if (!end) return { ...event, action: payload(action) };
  const ending = end as JsonObject & { reason: string };
  return { ...event, end: { ...ending, reason: `END_REASON_${ending.reason}` } };
}

export function parseRun(file: string): ImportedMatch {
  const [opening, ...events] = file.split("\n").flatMap(parseLine);
  if (!opening) throw new TypeError("the run is empty");
  const { at = null, expect = null, challenge = null, setup, profile, ...spec } = opening;
  return fromJson(ImportedMatchSchema, {
    spec: { ...spec, setup: payload(setup), profile: payload(profile) },
    at,
    expect,
    challenge,
    events: events.map(eventOf),
  });
}
