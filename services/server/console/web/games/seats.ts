import type { Match } from "@proto/v1/match_pb";

/** The player in a seat, or else the seat's own name. */
export function playerIn(match: Match, seat: number, seatNames?: string[]): string {
  const player = match.players[seat] ?? "";
  return player === "" ? (seatNames?.[seat] ?? `Seat ${seat}`) : player;
}
