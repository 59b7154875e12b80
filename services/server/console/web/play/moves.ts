// Sending a page's moves, one at a time.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Controls } from "../games/game";
import { pack } from "../lib/json";
import { useTask } from "../lib/load";
import type { Position } from "../match/position";
import { type Body, send } from "../match/sending";

export function useMoves(position: Position | undefined) {
  const sending = useTask();
  const [sent, setSent] = useState(0);
  const [queue, setQueue] = useState<Parameters<Controls["enqueue"]>[]>([]);
  // Until the state shows the last event sent, a click would be planned on an old one.
  const current = position && position.now.events >= sent && !sending.busy ? position : undefined;

  const post = (seat: number, body: Body) =>
    current &&
    sending.run(async (signal) => {
      try {
        setSent((await send(current.now, seat, body, signal)).receipt?.events ?? 0);
      } catch (error) {
        setQueue([]); // They were meant to follow it.
        throw error;
      }
    });
  const act: Controls["act"] = (seat, action) =>
    post(seat, { case: "action", value: pack(action) });

  useLayoutEffect(() => {
    const [next] = queue;
    if (!current || !next) return;
    setQueue((waiting) => waiting.slice(1));
    const [seat, plan] = next;
    const action = current.now.outcome ? undefined : plan(current.state);
    if (action) act(seat, action);
    // eslint-disable-next-line react-hooks/exhaustive-deps -- `act` changes only with `current`.
  }, [current, queue]);

  const busy = !current || queue.length > 0;
  const controls: Controls | undefined =
    position && !position.now.outcome
      ? {
          legal: position.now.legalActions,
          busy,
          act,
          enqueue: (...move) => setQueue((waiting) => [...waiting, move]),
        }
      : undefined;
  return { post, controls, busy, error: sending.error };
}
