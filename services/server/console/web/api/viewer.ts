// Whose eyes a page is for, as its address spells it: "spectator", or the number of a seat.

import { create } from "@bufbuild/protobuf";
import { type Viewer, ViewerSchema } from "@proto/v1/match_pb";
import { wholeNumber } from "../lib/route";

/** The server narrows it to what the token allows. */
export const AUDITOR = create(ViewerSchema, { role: { case: "auditor", value: {} } });

/** Anything else, such as "", sees all that the token allows. */
export function viewerOf(eyes: string): Viewer {
  const seat = wholeNumber(eyes);
  if (seat !== undefined) {
    return create(ViewerSchema, { role: { case: "seat", value: seat }, asPlayed: true });
  }
  if (eyes !== "spectator") return AUDITOR;
  return create(ViewerSchema, { role: { case: "spectator", value: {} }, asPlayed: true });
}
