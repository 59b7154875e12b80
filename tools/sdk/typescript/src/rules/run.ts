import { Dice } from "./dice.js";
import { requireLoaded } from "./globals.js";
import type { Position, Table } from "./turn.js";
import { Refusal, ask, normalise, overlay, positionBefore, takeTurn } from "./turn.js";
import type { Ctx, Effect, ReadCtx, Result, Rules } from "./types.js";

/** What is fixed when a run starts. A challenge gives most of it. */
export interface Terms {
  /** Required: any text. For a challenge with `--any-seed`, choose your own. */
  seed?: string;
  /** From `loadRules` or `versionOf`. The server needs it once the game has several. */
  version?: string;
  /** By default, the fewest that the game allows. */
  seats?: number;
  setup?: object;
  /** What differs from the rules' default. */
  profile?: object;
  /** Ids, by seat. */
  players?: readonly string[];
  /** The id of the challenge that this is a run of. */
  challenge?: string;
  /** The versions that the challenge takes. */
  versions?: readonly string[];
  /** The path to the score in the last state, for rules that give none. */
  score?: string;
}

export interface Outcome extends Result {
  reason: "RULES" | "RESIGNED";
  winners: readonly number[];
}

/** An action, or without one a resignation, at its match time. */
interface Logged<Action> {
  seat: number;
  now: number;
  action?: Action;
}

interface Saved<Action> {
  terms: Terms;
  startedAt: number;
  now: number;
  log: Logged<Action>[];
}

function readSaved<Action>(text: string): Saved<Action> {
  const saved = JSON.parse(text) as Partial<Saved<Action>> | null;
  const timed = typeof saved?.startedAt === "number" && typeof saved.now === "number";
  if (!timed || !saved.terms?.seed || !Array.isArray(saved.log)) {
    throw new SyntaxError("the text is not a saved run");
  }
  return saved as Saved<Action>;
}

/** A match that is played here, with no server, as the server will play it again. */
export class Run<State = object, Action = object, Profile = object, Setup = object, View = State> {
  readonly #rules: Rules<State, Action, Profile, Setup, View>;
  readonly #table: Table;
  readonly #saved: Saved<Action>;
  #clock: () => number;
  #position: Position;
  #unread: Effect[];
  #resigned: Outcome | undefined;

  /** `clock` gives milliseconds since 1970. Throws a `Refusal` if the rules refuse the setup. */
  constructor(
    rules: Rules<State, Action, Profile, Setup, View>,
    terms: Terms,
    clock: () => number = Date.now,
  ) {
    requireLoaded(rules);
    const { seed } = terms;
    if (!seed) throw new TypeError("a run needs a seed");
    if (terms.version && terms.versions && !terms.versions.includes(terms.version)) {
      throw new RangeError(`the challenge does not take version ${terms.version} of the rules`);
    }
    const allowed = rules.seats ?? 2;
    const { min, max } = typeof allowed === "number" ? { min: allowed, max: allowed } : allowed;
    const seats = terms.seats ?? Math.max(min, terms.players?.length ?? 0);
    if (!(seats >= min && seats <= max))
      throw new RangeError(`the game has ${min} to ${max} seats`);

    this.#rules = rules;
    this.#clock = clock;
    // A challenge has more fields, which need no saving.
    const { version, setup, players, challenge, score } = terms;
    const kept = { seed, version, seats, setup, profile: terms.profile, players, challenge, score };
    this.#saved = {
      terms: normalise(kept, "terms"),
      startedAt: Math.floor(clock()),
      now: 0,
      log: [],
    };
    const profile = overlay(this.#saved.terms.profile, rules.profile ?? {}) as object;
    this.#table = { seats, profile, dice: new Dice(seed) };
    const init = (_: never, ctx: Ctx<Profile>) =>
      rules.init(normalise(terms.setup ?? {}, "setup") as Setup, ctx);
    this.#position = takeTurn(
      this.#table,
      positionBefore(0, null),
      { now: 0, sender: "server" },
      init,
    );
    this.#unread = [...this.#position.effects];
  }

  /** Plays again what `save` returned. Give the `version` to be sure that it is the same. */
  static resume<State, Action, Profile, Setup, View>(
    rules: Rules<State, Action, Profile, Setup, View>,
    text: string,
    { version, clock = Date.now }: { version?: string; clock?: () => number } = {},
  ): Run<State, Action, Profile, Setup, View> {
    const saved = readSaved<Action>(text);
    if (version !== undefined && version !== saved.terms.version) {
      throw new RangeError("the run was saved under another version of the rules");
    }
    const run = new Run(rules, saved.terms, () => saved.startedAt);
    for (const event of saved.log) run.#play(event);
    run.#advance(saved.now);
    run.#clock = clock;
    run.#unread = [];
    return run;
  }

  /** Throws a `Refusal` if the rules refuse it. */
  act(action: Action, seat = 0): void {
    this.tick();
    this.#play({ seat, now: this.#saved.now, action: normalise(action, "action") });
  }

  resign(seat = 0): void {
    this.tick();
    this.#play({ seat, now: this.#saved.now });
  }

  /** Fires the timers that are due. */
  tick(): void {
    this.#advance(Math.floor(this.#clock()) - this.#saved.startedAt);
  }

  /** A copy of the whole state, secrets and all. */
  get state(): State {
    return JSON.parse(this.#position.state) as State;
  }

  get turn(): number {
    return this.#position.turn;
  }

  /** Undefined until it has ended. */
  get outcome(): Outcome | undefined {
    const { result } = this.#position;
    if (!result) return this.#resigned;
    const first = (result.ranks ?? []).flatMap((rank, seat) => (rank === 1 ? [seat] : []));
    return { ...result, reason: "RULES", winners: result.winners ?? first };
  }

  /** The milliseconds that each timer has left, by name. */
  get timers(): Record<string, number> {
    const { timers } = this.#position;
    return Object.fromEntries(timers.map(({ name, due }) => [name, due - this.#saved.now]));
  }

  view(seat: number | null = 0): View {
    const view = (ctx: ReadCtx<Profile>) => this.#rules.view?.(this.state, seat, ctx);
    return ask(this.#table, this.#position, view) ?? ({} as View);
  }

  legalActions(seat = 0): readonly Action[] {
    if (this.outcome || !this.#inPlay().includes(seat)) return [];
    const list = (ctx: ReadCtx<Profile>) => this.#rules.legalActions?.(this.state, seat, ctx);
    return ask(this.#table, this.#position, list) ?? [];
  }

  /** Those that the rules have emitted since the last call, hidden ones too: see `visibleTo`. */
  takeEffects(): Effect[] {
    return this.#unread.splice(0);
  }

  save(): string {
    return JSON.stringify(this.#saved);
  }

  /** For `scoresheet import`. It holds no timers: the server puts those in, from the times. */
  matchFile(): string {
    const { terms, startedAt, log } = this.#saved;
    const { seed, version, players, challenge, setup, profile } = terms;
    const at = (now: number) => new Date(startedAt + now).toISOString();
    const opening = {
      ...{ game: this.#rules.name, version, seats: this.#table.seats, players, seed, at: at(0) },
      ...(challenge === undefined ? { setup, profile } : { challenge }),
      expect: this.#expectation(),
    };
    const events = log.map(({ seat, now, action }) => ({
      seat,
      ...(action === undefined ? { end: { reason: "RESIGNED" } } : { action }),
      at: at(now),
    }));
    return [opening, ...events].map((line) => `${JSON.stringify(line)}\n`).join("");
  }

  #expectation(): object {
    if (!this.outcome) return { finished: false };
    let score: unknown = this.state;
    for (const step of this.#saved.terms.score?.match(/[^.[\]]+/g) ?? []) {
      score = (score as Record<string, unknown> | null | undefined)?.[step];
    }
    const scores = this.outcome.scores ?? (typeof score === "number" ? [score] : undefined);
    return { finished: true, scores, turns: this.turn };
  }

  #inPlay(): number[] {
    const seats = Array.from({ length: this.#table.seats }, (_, seat) => seat);
    return seats.filter((seat) => !this.#position.eliminated.includes(seat));
  }

  #turn(
    now: number,
    sender: "seat" | "server",
    hook: (state: State, ctx: Ctx<Profile>) => unknown,
  ) {
    this.#position = takeTurn(this.#table, this.#position, { now, sender }, hook);
    this.#unread.push(...this.#position.effects);
  }

  // A device's clock may be set back, and match time may not.
  #advance(now: number): void {
    this.#saved.now = Math.max(this.#saved.now, now);
    for (;;) {
      const [timer, ...later] = this.#position.timers;
      if (!timer || timer.due > this.#saved.now) return;
      this.#position = { ...this.#position, timers: later };
      try {
        this.#turn(timer.due, "server", (state, ctx) =>
          this.#rules.onTimer?.(state, timer.name, ctx),
        );
      } catch (error) {
        // The server drops such a timer too, and plays on.
        if (!(error instanceof Refusal)) console.error(`timer ${timer.name} is dropped:`, error);
      }
    }
  }

  #play(event: Logged<Action>): void {
    const { seat, now, action } = event;
    const rules = this.#rules;
    this.#advance(now);
    if (this.outcome) throw new Refusal("the match is over");
    const others = this.#inPlay().filter((other) => other !== seat);
    if (!this.#inPlay().includes(seat)) throw new Refusal(`seat ${seat} is not in play`);

    if (action !== undefined) {
      this.#turn(now, "seat", (state, ctx) =>
        rules.apply(state, seat, normalise(action, "action"), ctx),
      );
    } else if (rules.onLeave) {
      this.#turn(now, "seat", (state, ctx) => rules.onLeave?.(state, seat, "resigned", ctx));
    } else if (others.length > 1) {
      throw new Refusal("one of three or more seats cannot resign");
    } else {
      this.#resigned = { reason: "RESIGNED", winners: others };
      this.#position = { ...this.#position, timers: [] };
    }
    this.#saved.log.push(event);
  }
}
