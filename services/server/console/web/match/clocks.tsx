// The rules' timers, as clocks.

import { timestampMs } from "@bufbuild/protobuf/wkt";
import { type Match, Origin } from "@proto/v1/match_pb";
import type { PendingTimer } from "@proto/v1/replay_service_pb";
import { useEffect, useState } from "preact/hooks";
import { serverNow } from "../api/client";
import { classes, duration } from "../lib/format";
import type { Position } from "./position";

const TICK_MS = 250;
const URGENT_MS = 10_000;

/** The time until a deadline by the server's clock. It draws its component again as that passes. */
export function useTimeLeft(deadlineMs: number): number {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(serverNow()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return Math.max(0, deadlineMs - serverNow());
}

function Clock({ name, leftMs, running }: { name: string; leftMs: number; running?: boolean }) {
  return (
    <span
      class={classes("clock", running && "running", running && leftMs <= URGENT_MS && "urgent")}
      title={running ? undefined : "What was left at this turn"}
    >
      <span>{name}</span>
      <b role="timer" aria-label={name}>
        {duration(leftMs)}
      </b>
    </span>
  );
}

function RunningClock({ timer, dueMs }: { timer: PendingTimer; dueMs: number }) {
  // The estimate of the server's time may lag, but no timer has more left than at the last event.
  const leftMs = Math.min(useTimeLeft(dueMs), Number(timer.remainingMs));
  return <Clock name={timer.name} leftMs={leftMs} running />;
}

export function Clocks({ match, position }: { match: Match; position: Position }) {
  return (
    <>
      {position.now.timers.map((timer) => {
        const dueMs = timer.due && timestampMs(timer.due);
        // An import's clock stopped with its last event, unless somebody has played on.
        const stopped = match.origin === Origin.IMPORTED && (dueMs ?? 0) < serverNow();
        return position.latest && dueMs !== undefined && !stopped ? (
          <RunningClock key={timer.name} timer={timer} dueMs={dueMs} />
        ) : (
          <Clock key={timer.name} name={timer.name} leftMs={Number(timer.remainingMs)} />
        );
      })}
    </>
  );
}
