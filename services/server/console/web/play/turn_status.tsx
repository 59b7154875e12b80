// Whose turn it is, and the ways in which a seat can leave or end the match.

import { EndReason } from "@proto/v1/event_pb";
import { useState } from "preact/hooks";
import type { Log } from "../match/log";
import type { Position } from "../match/position";
import type { Body } from "../match/sending";
import { MatchResult, seatName } from "../match/words";
import { Confirm } from "../ui/layout";

interface Props {
  log: Log;
  position: Position;
  /** Those that this page plays, and that are still in. */
  seats: number[];
  post: (seat: number, body: Body) => void;
}

function prompt({ log: { match }, position: { now }, seats }: Props) {
  if (now.outcome) return <MatchResult match={match} outcome={now.outcome} />;
  if (seats.length === 0) return "You are out, and watching";
  const movers = [...new Set(now.legalActions.map(({ seat }) => seat))];
  if (movers.length === 0)
    return seats.length + now.eliminatedSeats.length < match.seats
      ? "Waiting for the others"
      : "Your turn";
  return seats.length > 1
    ? `${movers.map((seat) => seatName(match, seat)).join(" and ")} to play`
    : "Your turn";
}

/** The log has no event for declining: an offer lapses when the seat that it waits for acts. */
export function DrawOffer({ log: { match, events }, position: { now }, seats, post }: Props) {
  const offer = events.findLast(({ body }) => body.case === "end")?.sequence;
  const [declined, setDeclined] = useState<number>();
  const seat = seats.find((own) => !now.agreedSeats.includes(own));
  if (now.outcome || now.agreedSeats.length === 0 || seat === undefined) return null;
  if (offer !== undefined && declined === offer)
    return (
      <p class="notice" role="status">
        Play on. Your next move withdraws the offer.
      </p>
    );
  const offering = now.agreedSeats.map((other) => seatName(match, other));
  return (
    <section class="notice warn" aria-label="Draw offer">
      <strong class="grow" role="alert">
        {offering.join(" and ")} {offering.length > 1 ? "offer" : "offers"} a draw
      </strong>
      <button
        class="primary"
        onClick={() => post(seat, { case: "end", value: { reason: EndReason.AGREED } })}
      >
        Accept the draw
      </button>
      <button onClick={() => setDeclined(offer)}>Decline</button>
    </section>
  );
}

export function TurnStatus(props: Props) {
  const { log, position, seats, post } = props;
  const { match } = log;
  const { now } = position;
  const [resigning, setResigning] = useState<number>();
  const playing = !now.outcome && seats.length > 0;
  const seat = now.legalActions[0]?.seat ?? seats[0] ?? 0;
  const undecided = seats.find((own) => !now.agreedSeats.includes(own));
  const end = (from: number, reason: EndReason) => post(from, { case: "end", value: { reason } });
  return (
    <div class="transport">
      <strong class="grow" role="status">
        {prompt(props)}
      </strong>
      <output>Turn {now.turn}</output>
      {playing && match.seats > 1 && (
        <button
          disabled={undecided === undefined}
          onClick={() => end(undecided ?? seat, EndReason.AGREED)}
        >
          {undecided === undefined ? "Draw offered" : "Offer a draw"}
        </button>
      )}
      {playing && <button onClick={() => setResigning(seat)}>Resign</button>}
      {resigning !== undefined && (
        <Confirm
          question={`Resign as ${seatName(match, resigning)}?`}
          consequence={
            match.seats - now.eliminatedSeats.length > 2
              ? "That cannot be taken back. If the rules let the others play on, you can watch them."
              : "That ends the match, and cannot be taken back."
          }
          yes="Resign"
          onYes={() => end(resigning, EndReason.RESIGNED)}
          onClose={() => setResigning(undefined)}
        />
      )}
    </div>
  );
}
