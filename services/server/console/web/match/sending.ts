import type { MessageInitShape } from "@bufbuild/protobuf";
import { type NewEventSchema, Sender } from "@proto/v1/event_pb";
import type { GetStateResponse } from "@proto/v1/replay_service_pb";
import { log, retrying } from "../api/client";

export type Body = MessageInitShape<typeof NewEventSchema>["body"];

/** A seat, or the referee. */
export type From = number | "referee";

/** Logs an event under its sender's next number, so a retry or a second click logs nothing more. */
export function send(now: GetStateResponse, from: From, body: Body, signal: AbortSignal) {
  const sender =
    from === "referee"
      ? { sender: Sender.REFEREE, number: now.nextRefereeNumber }
      : { seat: from, number: now.nextNumbers[from] };
  const request = { match: now.match, events: [{ ...sender, body }] };
  return retrying(() => log.append(request, { signal }), signal);
}
