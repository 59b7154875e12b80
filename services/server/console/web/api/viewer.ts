// The viewer of a page, as its address spells it: one of the names here, or the number of a seat.

import { create } from "@bufbuild/protobuf";
import { type Viewer, ViewerSchema } from "@proto/v1/match_pb";
import { wholeNumber } from "../lib/route";

/** The server narrows it to what the token allows. */
export const AUDITOR = create(ViewerSchema, { role: { case: "auditor", value: {} } });

/** All that the token allows. */
export const EVERYTHING = "everything";
/** A spectator's view until the match is revealed, and then all of it. */
export const PUBLIC = "public";
export const SPECTATOR = "spectator";

export const isViewer = (viewer: string) =>
  [EVERYTHING, PUBLIC, SPECTATOR].includes(viewer) || wholeNumber(viewer) !== undefined;

export function parseViewer(viewer: string): Viewer {
  const seat = wholeNumber(viewer);
  if (seat !== undefined) {
    return create(ViewerSchema, { role: { case: "seat", value: seat }, asPlayed: true });
  }
  if (viewer === EVERYTHING) return AUDITOR;
  const asPlayed = viewer !== PUBLIC;
  return create(ViewerSchema, { role: { case: "spectator", value: {} }, asPlayed });
}
