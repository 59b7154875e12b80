import { requireLoaded } from "./globals.js";
import { NoDice, normalise, overlay, positionBefore, takeTurn } from "./turn.js";
import type { Ctx, Effect, Rules } from "./types.js";

/** Where the match stands. Give what the rules read of it. */
export interface Moment {
  seats?: number;
  /** What differs from the rules' default. */
  profile?: object;
  /** The number of the last turn. */
  turn?: number;
  /** Match time, in milliseconds. */
  now?: number;
}

/**
 * What an action would do to a state that the player can see, to show before the server answers.
 * Undefined if it rolls dice, which only the server can. Throws a `Refusal` if the rules refuse.
 */
export function predict<State, Action, Profile, Setup, View>(
  rules: Rules<State, Action, Profile, Setup, View>,
  state: State,
  seat: number,
  action: Action,
  { seats = 2, profile, turn = 0, now = 0 }: Moment = {},
): { state: State; effects: Effect[] } | undefined {
  requireLoaded(rules);
  const table = { seats, profile: overlay(profile, rules.profile ?? {}) as object };
  const apply = (copy: State, ctx: Ctx<Profile>) =>
    rules.apply(copy, seat, normalise(action, "action"), ctx);
  try {
    const next = takeTurn(table, positionBefore(turn + 1, state), { now, sender: "seat" }, apply);
    return { state: JSON.parse(next.state) as State, effects: next.effects };
  } catch (error) {
    if (error instanceof NoDice) return undefined;
    throw error;
  }
}
