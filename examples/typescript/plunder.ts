// Plunder, a trick-taking game for four. examples/lua/plunder.lua has the same game, and its rules
// in words. Between them they use the whole rules API.

import type { Ctx, Rules } from "scoresheet/rules";

const SUITS = ["gold", "rum", "silk", "tea"];
const CHARMS = {
  compass: {
    name: "Compass",
    does: (power: number) => `Its holder's die counts for at least ${power}.`,
  },
  parrot: { name: "Parrot", does: (power: number) => `Its holder's die counts ${power} times.` },
  purse: { name: "Purse", does: (power: number) => `Its holder keeps ${power} of a lost stake.` },
};
const CHARM_IDS = Object.keys(CHARMS) as (keyof typeof CHARMS)[];

const profile = {
  hand: 5,
  seconds: 120,
  sides: 6,
  charms: { compass: 3, parrot: 1.5, purse: 0.5 },
};
type Profile = typeof profile;

interface Player {
  hand: string[];
  charm: keyof typeof CHARMS;
  coins: number;
  ms_left: number;
  rank?: number;
  has_undone?: boolean;
}

interface Play {
  seat: number;
  card: string;
  stake: number;
  turn: number;
}

interface State {
  players: Player[];
  trick: Play[];
  to_move: number;
  since: number;
}

interface Action {
  play?: string;
  stake?: number;
  undo?: boolean;
}

const label = (seat: number) => `seat ${seat}`;
const suitOf = (card: string) => card.split(" ")[0];
const rankOf = (card: string) => Number(card.split(" ")[1]);

function at<T>(list: readonly T[], place: number): T {
  const item = list.at(place);
  if (item === undefined) throw new RangeError(`nothing is at ${place}`);
  return item;
}

const inPlay = (state: State) => state.players.filter((player) => !player.rank);

function nextSeat(state: State, seat: number): number {
  const next = (seat + 1) % state.players.length;
  return at(state.players, next).rank ? nextSeat(state, next) : next;
}

function playableCards({ players, trick: [lead] }: State, seat: number): string[] {
  const { hand } = at(players, seat);
  const following = hand.filter((card) => lead && suitOf(card) === suitOf(lead.card));
  return following.length > 0 ? following : hand;
}

const mayUndo = (state: State, seat: number) =>
  state.trick.at(-1)?.seat === seat && !at(state.players, seat).has_undone;

/** The state is plain JSON between calls. A class can still give it methods for the length of one. */
class Turn {
  constructor(
    readonly state: State,
    readonly ctx: Ctx<Profile>,
  ) {}

  /** Stops one player's clock and starts another's. If the referee steps in, the wait is free. */
  giveTo(seat: number): void {
    const { state, ctx } = this;
    const last = at(state.players, state.to_move);
    const spent = ctx.sender === "referee" ? 0 : ctx.now - state.since;
    last.ms_left = Math.max(1, last.ms_left - spent);
    ctx.clearTimer(label(state.to_move));
    Object.assign(state, { to_move: seat, since: ctx.now });
    ctx.setTimer(label(seat), at(state.players, seat).ms_left, "all");
  }

  play(seat: number, card: string, stake: number): void {
    const { state, ctx } = this;
    const { hand } = at(state.players, seat);
    if (seat !== state.to_move) throw new Error("it is not your turn");
    if (!hand.includes(card)) throw new Error("you do not hold that card");
    if (!playableCards(state, seat).includes(card)) throw new Error("you must follow suit");
    if (!Number.isFinite(stake) || stake < 0 || stake > 1)
      throw new Error("a stake is from 0 to 1");

    hand.splice(hand.indexOf(card), 1);
    state.trick.push({ seat, card, stake, turn: ctx.turn });
    ctx.emit({
      kind: "played",
      source: card,
      target: "trick",
      seat,
      value: stake,
      visibleTo: [seat],
    });
    if (state.trick.length === inPlay(state).length) this.#settleTrick();
    else this.giveTo(nextSeat(state, seat));
  }

  takeBack(seat: number): void {
    if (!mayUndo(this.state, seat)) throw new Error("you cannot take a card back now");
    const [player, play] = [at(this.state.players, seat), at(this.state.trick, -1)];
    this.state.trick.pop();
    player.hand.push(play.card);
    player.has_undone = true;
    this.ctx.retract(play.turn);
    this.giveTo(seat);
  }

  dropOut(seat: number, why: string): void {
    const { state, ctx } = this;
    const others = inPlay(state).length - 1;
    at(state.players, seat).rank = others + 1;
    ctx.emit({ kind: "left", source: why, target: label(seat), seat, visibleTo: "all" });
    ctx.eliminate(seat);
    state.trick = state.trick.filter((play) => play.seat !== seat);
    if (others === 1) this.#finish("the last one left");
    else if (state.trick.length === others) this.#settleTrick();
    else if (seat === state.to_move) this.giveTo(nextSeat(state, seat));
  }

  #settleTrick(): void {
    const { state, ctx } = this;
    const best = state.trick.reduce((top, play) =>
      suitOf(play.card) === suitOf(top.card) && rankOf(play.card) > rankOf(top.card) ? play : top,
    );
    const { seat } = best;
    const pips = ctx.random("die", ctx.profile.sides);
    ctx.emit({
      ...{ kind: "roll", source: "die", target: label(seat), seat, value: pips, visibleTo: "all" },
      details: { sides: ctx.profile.sides },
      text: `Seat ${seat} takes the trick, and rolls ${pips}.`,
    });
    for (const play of state.trick) {
      const won = play === best ? pips : 0;
      const gain = won ? won + play.stake : -play.stake;
      at(state.players, play.seat).coins += gain + this.#charmBonus(play, won);
    }
    state.trick = [];
    if (at(state.players, seat).hand.length === 0) this.#finish("the last trick");
    else this.giveTo(seat);
  }

  /** `pips` is 0 unless the play took the trick. */
  #charmBonus({ seat, stake }: Play, pips: number): number {
    const { charm } = at(this.state.players, seat);
    const power = this.ctx.profile.charms[charm];
    const value = {
      compass: pips && Math.max(0, power - pips),
      parrot: (power - 1) * pips,
      purse: pips ? 0 : power * stake,
    }[charm];
    if (value !== 0) {
      this.ctx.emit({
        ...{
          kind: "relic_effect",
          source: charm,
          target: label(seat),
          seat,
          value,
          visibleTo: "all",
        },
        text: `The ${charm} brings seat ${seat} another ${value}.`,
      });
    }
    return value;
  }

  #finish(detail: string): void {
    const { players } = this.state;
    const richer = (coins: number) => inPlay(this.state).filter((rival) => rival.coins > coins);
    const ranks = players.map(({ rank, coins }) => rank ?? 1 + richer(coins).length);
    this.ctx.finish({ ranks, scores: players.map(({ coins }) => coins), detail });
  }
}

/** It is built up from what may be seen, so a secret added to the state later stays one. */
const view = ({ players, trick, to_move }: State, viewer: number | null) => ({
  to_move,
  players: players.map(({ charm, coins, hand, ms_left, rank }, seat) => ({
    ...{ charm, coins, cards: hand.length, ms_left, rank },
    hand: seat === viewer ? hand : undefined,
  })),
  trick: trick.map(({ seat, card, stake }) => ({
    seat,
    card,
    stake: seat === viewer ? stake : undefined,
  })),
});

export default {
  name: "plunder",
  summary: "Take tricks for coins, against the clock.",
  seats: 4,
  profile,

  validate({ charms, ...counts }) {
    const problems: Record<string, string> = {};
    for (const [name, most] of [
      ["hand", 13],
      ["seconds", 86400],
      ["sides", 100],
    ] as const) {
      const fits = Number.isInteger(counts[name]) && counts[name] >= 1 && counts[name] <= most;
      if (!fits) problems[name] = `must be a whole number from 1 to ${most}`;
    }
    for (const id of CHARM_IDS) {
      if (charms[id] < 0 || charms[id] > 100) problems[`charms.${id}`] = "must be from 0 to 100";
    }
    return problems;
  },

  init(_, ctx) {
    const deck: string[] = [];
    for (const suit of SUITS) {
      for (let rank = 1; rank <= ctx.profile.hand; rank++) {
        deck.splice(ctx.random("deck", deck.length + 1) - 1, 0, `${suit} ${rank}`);
      }
    }
    const players = Array.from({ length: ctx.seats }, (_, seat) => {
      const charm = at(CHARM_IDS, ctx.random("charms", CHARM_IDS.length) - 1);
      const hand = deck.splice(-ctx.profile.hand).reverse();
      const whose = { target: label(seat), seat };
      const details = { seat, stage: 0, stacks: 1 };
      ctx.emit({ kind: "dealt", source: hand.join(", "), ...whose, visibleTo: [seat] });
      ctx.emit({ kind: "gained", source: charm, ...whose, details, visibleTo: "all" });
      return { hand, charm, coins: 0, ms_left: 1000 * ctx.profile.seconds };
    });
    const state: State = { players, trick: [], to_move: 0, since: 0 };
    new Turn(state, ctx).giveTo(0);
    return state;
  },

  apply(state, seat, { undo, play = "", stake = 0 }, ctx) {
    if (undo) new Turn(state, ctx).takeBack(seat);
    else new Turn(state, ctx).play(seat, play, stake);
  },
  onTimer: (state, _, ctx) => new Turn(state, ctx).dropOut(state.to_move, "timeout"),
  onLeave: (state, seat, reason, ctx) => new Turn(state, ctx).dropOut(seat, reason),

  legalActions(state, seat) {
    const cards = seat === state.to_move ? playableCards(state, seat) : [];
    const plays = cards.flatMap((play) => [{ play }, { play, stake: 0.5 }]);
    return mayUndo(state, seat) ? [...plays, { undo: true }] : plays;
  },

  view,
  viewAction: ({ undo, play }) => (undo ? { undo: true } : { play }),

  describe({ undo, play = "", stake }) {
    if (undo) return "takes a card back";
    return stake === undefined ? `plays ${play}` : `plays ${play}, staking ${stake}`;
  },

  catalogue: ({ charms }) =>
    CHARM_IDS.map((id) => {
      const { name, does } = CHARMS[id];
      return { id, name, kind: "charm", description: does(charms[id]) };
    }),

  /** Stakes on a top card that can take the trick. Otherwise it plays any card, and stakes nothing. */
  bot({ trick: [lead] }, legal, ctx) {
    const isSure = ({ play = "", stake }: Action) =>
      stake && rankOf(play) === ctx.profile.hand && (!lead || suitOf(lead.card) === suitOf(play));
    const careful = legal.filter(({ stake }) => !stake);
    return legal.find(isSure) ?? careful[ctx.random("random", careful.length) - 1];
  },
} satisfies Rules<State, Action, Profile, object, ReturnType<typeof view>>;
