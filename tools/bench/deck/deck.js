// The game of deck.lua.

const CARDS = 200;
const MOVES = 250;
const KINDS = ["strike", "block", "draw", "curse"];

export default {
  name: "deck",

  init() {
    const cards = {};
    for (let id = 1; id <= CARDS; id++) {
      cards[`c${id}`] = { id, kind: KINDS[id % KINDS.length], cost: id % 5, power: id % 13 };
    }
    return { played: 0, cards };
  },

  apply(state, seat, action) {
    const card = state.cards[`c${action.card}`];
    const target = state.cards[`c${((7 * state.played) % CARDS) + 1}`];
    target.power = (target.power + card.power) % 13;
    card.cost = (card.cost + 1) % 5;
    state.played += 1;
  },

  legalActions: ({ played }) => (played < MOVES ? [{ card: (played % CARDS) + 1 }] : []),
};
