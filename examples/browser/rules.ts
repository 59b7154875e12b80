// Goofspiel. Each round has a prize, and both seats bid a card for it in secret. The higher bid
// takes its points, equal bids waste it, and the higher total wins.

import type { Rules } from "scoresheet/rules";

export interface Bid {
  bid: number;
}

export interface View {
  seats: { hand: number[]; score: number; bid: number | "hidden" | null }[];
  prize: number | null;
  rounds: { prize: number; bids: number[]; winner: number | null }[];
}

interface State extends View {
  seats: { hand: number[]; score: number; bid: number | null }[];
  deck: number[];
}

const CARDS = [1, 2, 3, 4, 5, 6, 7];

function turnUp(state: State, roll: (sides: number) => number) {
  const { deck } = state;
  state.prize = deck.length > 0 ? (deck.splice(roll(deck.length) - 1, 1)[0] ?? null) : null;
}

export default {
  name: "goofspiel",
  seats: 2,

  init(_, ctx) {
    const seats = [0, 1].map(() => ({ hand: [...CARDS], score: 0, bid: null }));
    const state: State = { seats, prize: null, rounds: [], deck: [...CARDS] };
    turnUp(state, (sides) => ctx.random("prize", sides));
    return state;
  },

  apply(state, seat, { bid }, ctx) {
    const { seats, prize } = state;
    const mine = seats[seat];
    if (mine?.bid !== null || prize === null) throw new Error("You have already bid.");
    if (!mine.hand.includes(bid)) throw new Error("You do not hold that card.");
    mine.bid = bid;
    const bids = seats.map((each) => each.bid).filter((each) => each !== null);
    if (bids.length < seats.length) return;

    const winner = bids[0] === bids[1] ? null : bids.indexOf(Math.max(...bids));
    state.rounds.push({ prize, bids, winner });
    for (const [place, each] of seats.entries()) {
      each.hand = each.hand.filter((card) => card !== each.bid);
      each.bid = null;
      if (place !== winner) continue;
      each.score += prize;
      const text = `${bids.join(" against ")}: seat ${place} takes the ${prize}.`;
      ctx.emit({ kind: "prize", source: "bid", seat: place, value: prize, text, visibleTo: "all" });
    }
    turnUp(state, (sides) => ctx.random("prize", sides));
    if (state.prize !== null) return;
    const scores = seats.map((each) => each.score);
    const ahead = [0, 1].filter((place) => scores[place] === Math.max(...scores));
    ctx.finish({ scores, winners: ahead.length === 1 ? ahead : [] });
  },

  view: ({ seats, prize, rounds }, viewer): View => ({
    prize,
    rounds,
    seats: seats.map((each, seat) =>
      seat === viewer || each.bid === null ? each : { ...each, bid: "hidden" },
    ),
  }),

  legalActions({ seats }, seat) {
    const mine = seats[seat];
    return mine?.bid === null ? mine.hand.map((bid) => ({ bid })) : [];
  },

  describe: ({ bid }) => `bids ${bid}`,
} satisfies Rules<State, Bid, object, object, View>;
