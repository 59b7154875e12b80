// A match, in a few words.

import { EndReason, type Event } from "@proto/v1/event_pb";
import { type Match, Origin, type Outcome } from "@proto/v1/match_pb";
import { useState } from "preact/hooks";
import { useSession } from "../api/session";
import { gameOf } from "../games";
import { playerIn } from "../games/seats";
import { capital, count, exact, ordinal, range, wordFor } from "../lib/format";
import { href, type Query, replayHref } from "../lib/route";
import { labelText } from "../matches/labels";
import { Tag } from "../ui/layout";

export const seatName = (match: Match, seat: number) =>
  playerIn(match, seat, gameOf(match.game).seatNames);

/** The seat's own name, whoever is in it: "White". */
export const sideName = (match: Match, seat: number) => seatName({ ...match, players: [] }, seat);

/** The player and the seat: "ann (White)". */
export function playerAndSeat(match: Match, seat: number): string {
  const place = sideName(match, seat);
  return match.players[seat] ? `${match.players[seat]} (${place})` : place;
}

export const seatOptions = (match: Match) =>
  range(match.seats).map((seat): [string, string] => [String(seat), seatName(match, seat)]);

export function playersText(match: Match): string {
  if (!match.players.some(Boolean)) return "";
  return range(match.seats)
    .map((seat) => seatName(match, seat))
    .join(match.seats === 2 ? " v " : ", ");
}

/** An event's line, less the "seat 2" that it may start with, to follow the player's name. */
export const deedOf = ({ description, seat }: Event) =>
  description.replace(new RegExp(`^seat ${seat} `), "");

export const reworded = (match: Match, line: string) => gameOf(match.game).reword?.(line) ?? line;

/** A line of the server's, with each "seat 2" as its player's name. */
export const withNames = (match: Match, line: string) =>
  reworded(match, line).replace(/\b[Ss]eat (\d+)\b/g, (found, seat: string) =>
    Number(seat) < match.seats ? seatName(match, Number(seat)) : found,
  );

const ENDINGS: Partial<Record<EndReason, string>> = {
  [EndReason.RESIGNED]: "resignation",
  [EndReason.AGREED]: "agreement",
};

interface ResultProps {
  outcome: Outcome;
  seats: number;
  nameOf: (seat: number) => string;
}

function winnersText({ outcome: { winners, reason, detail }, seats, nameOf }: ResultProps) {
  const cause = detail.replaceAll("_", " ") || (ENDINGS[reason] ?? wordFor(EndReason, reason));
  if (seats === 1) {
    const result = winners.length ? "won" : "lost";
    return capital(cause === result ? result : `${result} (${cause})`);
  }
  return `${winners.length ? `${winners.map(nameOf).join(" and ")} won` : "No winner"} (${cause})`;
}

function Places({ outcome: { ranks, scores }, seats, nameOf }: ResultProps) {
  if (seats === 1) return scores[0] === undefined ? null : <Tag>Score {exact(scores[0])}</Tag>;
  if (ranks.length === 0 && scores.length === 0) return null;
  const places = range(seats).map((seat) => ({ seat, rank: ranks[seat], score: scores[seat] }));
  return (
    <ol class="places" aria-label="Places">
      {places
        .sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0))
        .map(({ seat, rank, score }) => (
          <li key={seat} class="tag">
            {rank !== undefined && <b>{ordinal(rank)} </b>}
            <bdi>{nameOf(seat)}</bdi>
            {score !== undefined && <span class="score"> {exact(score)}</span>}
          </li>
        ))}
    </ol>
  );
}

/** How a match ended, with its places and scores. */
export function Result(props: ResultProps) {
  return (
    <span class="row">
      <span>{winnersText(props)}</span> <Places {...props} />
    </span>
  );
}

export function MatchResult({ match, outcome }: { match: Match; outcome: Outcome }) {
  return <Result outcome={outcome} seats={match.seats} nameOf={(seat) => seatName(match, seat)} />;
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
      {outcome ? <MatchResult match={match} outcome={outcome} /> : <Tag tone="live">Live</Tag>}
      {match.voided && <Tag tone="bad">Void</Tag>}
      {match.swapped && <Tag tone="warn">Profile swapped</Tag>}
      {match.origin !== Origin.LIVE && <Tag>{capital(wordFor(Origin, match.origin))}</Tag>}
    </span>
  );
}

const LABELS_SHOWN = 3;

/** A link to the search for `query`, for those who may search. */
export function SearchLink({ query, text }: { query: Query; text: string }) {
  if (!useSession().may("ListMatches")) return <>{text}</>;
  return (
    <a class="id" href={href(["matches"], query)}>
      {text}
    </a>
  );
}

export function Players({ match }: { match: Match }) {
  if (!match.players.some(Boolean)) return null;
  return (
    <>
      {range(match.seats).map((seat) => {
        const player = match.players[seat];
        return (
          <span key={seat}>
            {seat > 0 && (match.seats === 2 ? " v " : ", ")}
            {player ? <SearchLink query={{ player }} text={player} /> : seatName(match, seat)}
          </span>
        );
      })}
    </>
  );
}

export function Labels({ match }: { match: Match }) {
  const [all, setAll] = useState(false);
  const labels = Object.entries(match.labels).sort();
  return (
    <>
      {labels.slice(0, all ? undefined : LABELS_SHOWN).map(([name, value]) => (
        <Tag key={name}>
          <SearchLink query={{ label: labelText(name, value) }} text={`${name}=${value}`} />
        </Tag>
      ))}
      {labels.length > LABELS_SHOWN && (
        <button class="link" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? "Fewer labels" : count(labels.length - LABELS_SHOWN, "more label")}
        </button>
      )}
    </>
  );
}
