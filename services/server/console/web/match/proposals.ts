// The profiles that a match's log proposes.

import { type Event, Sender } from "@proto/v1/event_pb";
import { type JsonObject, unpack } from "../lib/json";
import type { Log } from "./log";
import type { Position } from "./position";

const profileOf = (event?: Event) =>
  event?.body.case === "propose" ? unpack(event.body.value.profile) : undefined;

/** The profile that awaits answers. */
export function openProfile({ events }: Log, { now }: Position): JsonObject | undefined {
  const open = now.openProposal?.proposal;
  return profileOf(
    events.findLast(({ body, proposal }) => body.case === "propose" && proposal === open),
  );
}

/** The profile that will be in force after the next action: the last one approved, if any waits. */
export function nextProfile({ events, match }: Log, { now, profile }: Position): JsonObject {
  if (!now.swapPending) return profile;
  const others = match.seats - now.eliminatedSeats.length - 1;
  const isApproved = ({ body, sender, proposal }: Event) =>
    body.case === "propose" &&
    (sender === Sender.REFEREE ||
      match.solo ||
      events.filter(
        (other) => other.body.case === "approve" && other.body.value.proposal === proposal,
      ).length >= others);
  return profileOf(events.findLast(isApproved)) ?? profile;
}
