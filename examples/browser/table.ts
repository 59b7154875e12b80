// Draws the table. The game's page and the console's viewer both use it.

import type { Bid, View } from "./rules.js";

export interface Table {
  view: View;
  players: string[];
  /** The seat that is drawn at the bottom. */
  seat: number;
  legal: { seat: number; action: Bid }[];
  onBid: (seat: number, bid: Bid) => void;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function side({ view, players, legal, onBid }: Table, seat: number): HTMLElement {
  const { hand = [], score = 0, bid = null } = view.seats[seat] ?? {};
  const cards = hand.map((card) => {
    const button = element("button", card === bid ? "card chosen" : "card", String(card));
    button.disabled = !legal.some((each) => each.seat === seat && each.action.bid === card);
    button.onclick = () => onBid(seat, { bid: card });
    return button;
  });
  const name = element("b", "", players[seat] || `Seat ${seat}`);
  const status = `${score} ${score === 1 ? "point" : "points"}${bid === null ? "" : ", has bid"}`;
  const title = element("h2", "", name, ` ${status}`);
  return element("section", `side seat${seat}`, title, element("div", "hand", ...cards));
}

export function draw(table: Table): HTMLElement {
  const { prize, rounds } = table.view;
  const past = rounds.map(({ prize, bids, winner }) =>
    element(
      "div",
      `round ${winner === null ? "" : `seat${winner}`}`,
      element("small", "", String(bids[1 - table.seat])),
      element("span", "card", String(prize)),
      element("small", "", String(bids[table.seat])),
    ),
  );
  const offer = prize === null ? [] : [element("span", "card prize", String(prize))];
  const middle = element("section", "rounds", ...past, ...offer);
  return element("div", "table", side(table, 1 - table.seat), middle, side(table, table.seat));
}
