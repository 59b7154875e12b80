// A card game with 1 KB of state, whatever runs it.

export const MOVES = 100;

export interface Deck {
  played: number;
  cards: { id: number; kind: string; cost: number; power: number }[];
}

export const deal = (): Deck => ({
  played: 0,
  cards: Array.from({ length: 23 }, (_, id) => ({ id, kind: "strike", cost: 1, power: 4 })),
});

export function play(deck: Deck, id: number): void {
  const card = deck.cards[id];
  if (!card) throw new Error("there is no such card");
  card.power += card.cost;
  deck.played++;
}
