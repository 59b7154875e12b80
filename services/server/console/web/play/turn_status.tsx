// Whose turn it is, and the ways in which a seat can end the match.

import { EndReason } from "@proto/v1/event_pb";
import { useState } from "preact/hooks";
import type { Log } from "../match/log";
import type { Position } from "../match/position";
import type { Body } from "../match/sending";
import { outcomeText, seatName } from "../match/words";
import { Confirm } from "../ui/layout";

interface Props {
  log: Log;
  position: Position;
  seats: number[];
  post: (seat: number, body: Body) => void;
}

function prompt({ log: { match }, position: { now }, seats }: Props): string {
  if (now.outcome) return outcomeText(now.outcome, match.seats, (seat) => seatName(match, seat));
  const movers = [...new Set(now.legalActions.map(({ seat }) => seat))];
  if (movers.length === 0)
    return seats.length < match.seats ? "Waiting for the others" : "Your turn";
  return seats.length > 1
    ? `${movers.map((seat) => seatName(match, seat)).join(" and ")} to play`
    : "Your turn";
}

export function TurnStatus(props: Props) {
  const { log, position, seats, post } = props;
  const { match } = log;
  const { now } = position;
  const [resigning, setResigning] = useState(false);
  const seat = now.legalActions[0]?.seat ?? seats[0] ?? 0;
  const undecided = seats.find((own) => !now.agreedSeats.includes(own));
  const end = (from: number, reason: EndReason) => post(from, { case: "end", value: { reason } });
  const offer = now.agreedSeats.length ? "Accept the draw" : "Offer a draw";
  return (
    <div class="transport">
      <strong class="grow" role="status">
        {prompt(props)}
      </strong>
      <output>Turn {now.turn}</output>
      {!now.outcome && match.seats > 1 && (
        <button
          disabled={undecided === undefined}
          onClick={() => end(undecided ?? seat, EndReason.AGREED)}
        >
          {undecided === undefined ? "Draw offered" : offer}
        </button>
      )}
      {!now.outcome && <button onClick={() => setResigning(true)}>Resign</button>}
      {resigning && (
        <Confirm
          question={`Resign as ${seatName(match, seat)}?`}
          consequence="That ends the match, and cannot be taken back."
          yes="Resign"
          onYes={() => end(seat, EndReason.RESIGNED)}
          onClose={() => setResigning(false)}
        />
      )}
    </div>
  );
}
