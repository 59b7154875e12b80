// What a studio's viewer is shown. docs/reference/viewer.md describes it, and pages rely on it.

import { type Effect, EndReason, type Event } from "@proto/v1/event_pb";
import type { LegalAction } from "@proto/v1/replay_service_pb";
import { unpack } from "../lib/json";
import type { Log } from "./log";
import type { Position } from "./position";

const TURN_KINDS = ["action", "timer", "leave"];

function plainEvent({ body, seat, description }: Event) {
  const visible = body.case === "action" && body.value.form.case !== undefined;
  return { kind: body.case, seat, action: visible ? unpack(body.value) : null, description };
}

function plainEffect(effect: Effect) {
  const { kind, source, target, seat = null, description } = effect;
  const details = effect.details.map(({ name, value }) => [
    name,
    value.case === "number" ? Number(value.value) : value.value,
  ]);
  const value = effect.fractionalValue ?? Number(effect.value);
  return {
    kind,
    source,
    target,
    seat,
    value,
    details: Object.fromEntries(details) as object,
    description,
  };
}

/** `legal` is set while the viewer is playing. */
export function showMessage(log: Log, position: Position, seat?: number, legal?: LegalAction[]) {
  const { match: id, game, version, seats, players, labels } = log.match;
  const { turn, outcome } = position.now;
  const event = log.events.find((e) => e.turn === turn && TURN_KINDS.includes(e.body.case ?? ""));
  return {
    type: "show",
    match: { id, game, version, seats, players, labels },
    seat: seat ?? null,
    turn,
    view: position.state,
    previous: position.before ?? null,
    profile: position.profile,
    event: event && turn > 0 ? plainEvent(event) : null,
    effects: (turn === 0 ? log.startEffects : (event?.effects ?? [])).map(plainEffect),
    outcome: outcome
      ? {
          reason: EndReason[outcome.reason].toLowerCase(),
          winners: outcome.winners,
          detail: outcome.detail,
          ranks: outcome.ranks,
          scores: outcome.scores,
        }
      : null,
    playing: legal !== undefined,
    legal: (legal ?? []).map(({ seat, action, description }) => ({
      seat,
      action: unpack(action),
      description,
    })),
  };
}
