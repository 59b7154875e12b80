// The viewer of a page, as its address spells it: "spectator", or the number of a seat.

import { create } from "@bufbuild/protobuf";
import { type Viewer, ViewerSchema } from "@proto/v1/match_pb";
import { wholeNumber } from "../lib/route";

/** The server narrows it to what the token allows. */
export const AUDITOR = create(ViewerSchema, { role: { case: "auditor", value: {} } });

/** Anything else, such as "", sees all that the token allows. */
export function parseViewer(viewer: string): Viewer {
  const seat = wholeNumber(viewer);
  if (seat !== undefined) {
    return create(ViewerSchema, { role: { case: "seat", value: seat }, asPlayed: true });
  }
  if (viewer !== "spectator") return AUDITOR;
  return create(ViewerSchema, { role: { case: "spectator", value: {} }, asPlayed: true });
}
