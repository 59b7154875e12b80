// The API's messages, with plain values in place of their payloads.

import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Challenge as ChallengeMessage } from "#proto/v1/challenge_service_pb";
import type { Payload } from "#proto/v1/event_pb";
import type { Match as MatchMessage, MatchSpecSchema, ViewerSchema } from "#proto/v1/match_pb";
import { checkedSeat } from "./arguments.js";
import { exactJson, type JsonObject, parseJson } from "./json.js";

type Fields<Init> = Exclude<Init, { $typeName: string }>;

export type MatchSpec = Omit<
  Fields<MessageInitShape<typeof MatchSpecSchema>>,
  "$typeName" | "game" | "setup" | "profile" | "seedChoice"
> & {
  game: string;
  setup?: object;
  /** What differs from the game's default profile. */
  profile?: object;
  /** Any text, or the 32 bytes themselves. Unset, the server draws the seed. */
  seed?: string | Uint8Array;
};

interface Terms<Value> {
  setup?: Value;
  profile?: Value;
}

type WithPlainTerms<Message> = Omit<Message, "$typeName" | "setup" | "profile"> & Terms<JsonObject>;

export type Match = WithPlainTerms<MatchMessage>;

export type Challenge = WithPlainTerms<ChallengeMessage> & { triesLeft?: number };

/** Whom a read is for: a seat, someone who sees what is public, or someone who sees everything. */
export type Viewer = number | "spectator" | "auditor";

export const pack = (value: unknown, name?: string) =>
  ({ form: { case: "json", value: exactJson(value, name) } }) as const;

/** Undefined if the payload is unset, or hidden from the viewer. */
export const unpack = (payload: Payload | undefined): unknown =>
  payload?.form.case === "json" ? parseJson(payload.form.value) : undefined;

export function packSpec({
  setup,
  profile,
  seed,
  ...spec
}: MatchSpec): MessageInitShape<typeof MatchSpecSchema> {
  return {
    ...spec,
    setup: setup && pack(setup, "setup"),
    profile: profile && pack(profile, "profile"),
    seedChoice:
      typeof seed === "string"
        ? { case: "seed", value: seed }
        : seed && { case: "rawSeed", value: seed },
  };
}

export const unpackTerms = <Message extends Terms<Payload>>(
  message: Message,
): WithPlainTerms<Message> => ({
  ...message,
  setup: unpack(message.setup) as JsonObject | undefined,
  profile: unpack(message.profile) as JsonObject | undefined,
});

export function packViewer(
  viewer: Viewer,
  asPlayed = false,
): MessageInitShape<typeof ViewerSchema> {
  if (viewer === "spectator" || viewer === "auditor") {
    return { role: { case: viewer, value: {} }, asPlayed };
  }
  if (typeof viewer !== "number") {
    const given = JSON.stringify(viewer);
    throw new TypeError(`a viewer is a seat's number, "spectator" or "auditor", not ${given}`);
  }
  return { role: { case: "seat", value: checkedSeat(viewer) }, asPlayed };
}
