// The rules API. docs/reference/rules.md says what each part means.

/** A game. Write `export default { ... } satisfies Rules<State, Action, Profile>`. */
export interface Rules<
  State = object,
  Action = object,
  Profile = object,
  Setup = object,
  View = State,
> {
  /** Up to 64 of `a-z`, `0-9`, `-` and `_`, starting with a letter. */
  name: string;
  summary?: string;
  /** By default, 2. */
  seats?: number | { min: number; max: number };
  /** What a designer may tune, with its defaults. */
  profile?: Profile;
  /** Whether everyone sees the setup. */
  publicSetup?: boolean;

  /** Returns the first state, which must be plain JSON. The setup is whatever was sent. */
  init(setup: Setup, ctx: Ctx<Profile>): State;
  /** The action is whatever a player sent, so check it. Throw an `Error` to refuse it. */
  apply(state: State, seat: number, action: Action, ctx: Ctx<Profile>): Next<State>;
  onTimer?(state: State, name: string, ctx: Ctx<Profile>): Next<State>;
  onLeave?(state: State, seat: number, reason: LeaveReason, ctx: Ctx<Profile>): Next<State>;

  /** What a seat sees, or with `null` a spectator. Without it, nothing. */
  view?(state: State, seat: number | null, ctx: ReadCtx<Profile>): View;
  /** What `viewer` sees of another seat's action. Without it, nothing. */
  viewAction?(action: Action, seat: number, viewer: number | null): object | null | undefined;
  legalActions?(state: State, seat: number, ctx: ReadCtx<Profile>): readonly Action[];
  /** Returns the profile's problems, by path. */
  validate?(profile: Profile): Record<string, string | undefined> | null | undefined;
  /** One line for people, about the action as the viewer may see it. */
  describe?(action: Action, seat: number): string | null | undefined;
  catalogue?(profile: Profile, stacks: number): readonly CatalogueEntry[];
  /** Returns one of `legal`. */
  bot?(view: View, legal: Action[], ctx: BotCtx<Profile>): Action | undefined;
}

/** A new state, or nothing if the old one was changed in place. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- A hook need not return.
export type Next<State> = State | void;

export type LeaveReason = "resigned" | "timeout" | "abandoned";

/** Without one, only auditors. */
export type Audience = "all" | readonly number[];

export interface ReadCtx<Profile = object> {
  readonly seats: number;
  readonly profile: Readonly<Profile>;
  /** 0 in `init`. */
  readonly turn: number;
  /** Whole milliseconds since the match began. */
  readonly now: number;
  readonly sender: "seat" | "referee" | "server";
}

export interface Ctx<Profile = object> extends ReadCtx<Profile> {
  /** A roll from 1 to `sides`. Each stream has rolls of its own. */
  readonly random: (stream: string, sides: number) => number;
  readonly emit: (effect: Effect) => void;
  readonly setTimer: (name: string, ms: number, visibleTo?: Audience) => void;
  readonly clearTimer: (name: string) => void;
  readonly eliminate: (seat: number) => void;
  /** Marks an earlier turn as undone. The rules put their own state back. */
  readonly retract: (turn: number) => void;
  /** Ends the match once the hook returns. */
  readonly finish: (result?: Result) => void;
  /** Refuses, as throwing an `Error` does, but no `catch` can undo it. */
  readonly reject: (message: string) => never;
}

export interface BotCtx<Profile = object> extends Omit<ReadCtx<Profile>, "sender"> {
  readonly seat: number;
  /** The bot's own dice. */
  readonly random: Ctx["random"];
}

export interface Effect {
  kind: string;
  source?: string;
  target?: string;
  value?: number;
  details?: Record<string, number | string | boolean | undefined>;
  seat?: number;
  /** Its line for people. */
  text?: string;
  visibleTo?: Audience;
}

export interface Result {
  /** By default, those ranked 1. None is a draw. */
  winners?: readonly number[];
  /** By seat; 1 is first, and seats may tie. */
  ranks?: readonly number[];
  scores?: readonly number[];
  detail?: string;
}

export interface CatalogueEntry {
  id: string;
  name?: string;
  kind?: string;
  description?: string;
}
