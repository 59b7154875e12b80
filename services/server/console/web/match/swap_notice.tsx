// Where a profile swap stands, and the buttons that answer it.

import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { OpenProposal } from "@proto/v1/replay_service_pb";
import { useTask } from "../lib/load";
import { ProfileChanges } from "../profiles/changes";
import { Failure } from "../ui/states";
import { useTimeLeft } from "./clocks";
import type { Log } from "./log";
import type { Position } from "./position";
import { nextProfile, openProfile } from "./proposals";
import { send } from "./sending";
import { seatName } from "./words";

const ANSWER_S = 60;

function Countdown({ deadlineMs }: { deadlineMs: number }) {
  const left = Math.min(ANSWER_S, Math.ceil(useTimeLeft(deadlineMs) / 1000));
  return (
    <span
      class="countdown"
      role="timer"
      aria-label="Seconds left"
      style={{ "--left": left / ANSWER_S }}
    >
      {left}
    </span>
  );
}

interface Props {
  log: Log;
  position: Position;
  /** The seats for which this page answers. */
  seats: number[];
}

function Proposed({ log, position, seats, open }: Props & { open: OpenProposal }) {
  const { match } = log;
  const answering = useTask();
  const proposed = openProfile(log, position);
  const seat = seats.find((own) => open.awaitedSeats.includes(own));
  const answer = (from: number, how: "approve" | "reject") =>
    answering.run((signal) =>
      send(position.now, from, { case: how, value: { proposal: open.proposal } }, signal),
    );
  return (
    <section class="notice warn" aria-label="Proposed swap">
      {open.deadline && <Countdown deadlineMs={timestampMs(open.deadline)} />}
      <div class="grow stack tight">
        <strong role="alert">{seatName(match, open.seat)} proposes a new profile</strong>
        {proposed && (
          <ProfileChanges game={match.game} from={nextProfile(log, position)} to={proposed} />
        )}
        <Failure error={answering.error} />
      </div>
      {seat === undefined ? (
        <span>
          Waiting for {open.awaitedSeats.map((other) => seatName(match, other)).join(" and ")}
        </span>
      ) : (
        <div class="row">
          <button class="primary" onClick={() => answer(seat, "approve")}>
            Approve
          </button>
          <button onClick={() => answer(seat, "reject")}>Reject</button>
        </div>
      )}
    </section>
  );
}

const CLOSINGS: Record<string, string | undefined> = {
  reject: "The proposed profile was rejected",
  lapse: "The proposed profile was not approved in time",
};

function statusOf(closing: string | undefined, swapPending: boolean): string | undefined {
  if (!swapPending) return closing && `${closing}, so nothing changes.`;
  return closing
    ? `${closing}. The one approved before it still applies after the next action.`
    : "The new profile is approved. It applies after the next action.";
}

export function SwapNotice(props: Props) {
  const { openProposal, swapPending, outcome } = props.position.now;
  if (outcome) return null;
  if (openProposal) return <Proposed {...props} open={openProposal} />;
  const closing = CLOSINGS[props.log.events.at(-1)?.body.case ?? ""];
  const notice = statusOf(closing, swapPending);
  return notice ? (
    <p class="notice" role="status">
      {notice}
    </p>
  ) : null;
}
