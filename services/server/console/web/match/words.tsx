// A match, in a few words.

import { EndReason } from "@proto/v1/event_pb";
import { type Match, Origin, type Outcome } from "@proto/v1/match_pb";
import { gameOf } from "../games";
import { playerIn } from "../games/seats";
import { capital, range, wordFor } from "../lib/format";
import { replayHref } from "../lib/route";
import { Tag } from "../ui/layout";

export const seatName = (match: Match, seat: number) =>
  playerIn(match, seat, gameOf(match.game).seatNames);

export const seatOptions = (match: Match) =>
  range(match.seats).map((seat): [string, string] => [String(seat), seatName(match, seat)]);

export function playersText(match: Match): string {
  if (!match.players.some(Boolean)) return "";
  return range(match.seats)
    .map((seat) => seatName(match, seat))
    .join(match.seats === 2 ? " v " : ", ");
}

const ENDINGS: Partial<Record<EndReason, string>> = {
  [EndReason.RESIGNED]: "resignation",
  [EndReason.AGREED]: "agreement",
};

export function outcomeText(outcome: Outcome, seats: number, nameOf: (seat: number) => string) {
  const { winners, reason, detail } = outcome;
  const cause = detail.replaceAll("_", " ") || (ENDINGS[reason] ?? wordFor(EndReason, reason));
  if (seats === 1) {
    const result = winners.length ? "won" : "lost";
    return capital(cause === result ? result : `${result} (${cause})`);
  }
  return `${winners.length ? `${winners.map(nameOf).join(" and ")} won` : "No winner"} (${cause})`;
}

/** A link to the replay. Without `text`, it names the match and the turn. */
export function ReplayLink({ match, turn, text }: { match: string; turn?: number; text?: string }) {
  return (
    <a class="id" href={replayHref(match, turn)}>
      {text ?? (turn === undefined ? match : `${match}, turn ${turn}`)}
    </a>
  );
}

export function Status({ match }: { match: Match }) {
  const { outcome } = match;
  return (
    <span class="row">
      {outcome ? (
        <span>{outcomeText(outcome, match.seats, (seat) => seatName(match, seat))}</span>
      ) : (
        <Tag tone="live">Live</Tag>
      )}
      {match.voided && <Tag tone="bad">Void</Tag>}
      {match.swapped && <Tag tone="warn">Profile swapped</Tag>}
      {match.origin !== Origin.LIVE && <Tag>{capital(wordFor(Origin, match.origin))}</Tag>}
    </span>
  );
}

export function Labels({ match }: { match: Match }) {
  return (
    <>
      {Object.entries(match.labels)
        .sort()
        .map(([name, value]) => (
          <Tag key={name}>{`${name}=${value}`}</Tag>
        ))}
    </>
  );
}
