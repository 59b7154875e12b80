// The player's page. The address's fragment is an invitation to one seat.

import { Client } from "scoresheet";
import type { Invitation } from "./backend.js";
import type { Bid, View } from "./rules.js";
import { draw, element } from "./table.js";

const show = (id: string, ...content: (Node | string)[]) =>
  document.getElementById(id)?.replaceChildren(...content);
const complain = (error: unknown) => show("notice", (error as Error).message);

async function ask<Reply>(path: string, init?: RequestInit): Promise<Reply> {
  const response = await fetch(path, init);
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Reply;
}

async function play(key: string) {
  const invitation = () => ask<Invitation>(`/invitations/${key}`);
  const { url, match, seat, players } = await invitation();
  const client = new Client({
    url,
    token: async () => (await invitation()).token,
    onOutage: (failure) => show("notice", failure ? "Reconnecting. Your bid is kept." : ""),
  });
  const me = await client.join<View, Bid>(match, seat);
  const onBid = (_: number, bid: Bid) => {
    if (me.unsent === 0) me.act(bid).catch(complain); // Or a second click would bid again.
  };

  for await (const { view, legalActions: legal, outcome } of me.watch({ legalActions: true })) {
    show("table", draw({ view, players, seat, legal, onBid }));
    if (!outcome) show("status", legal.length > 0 ? "Bid a card." : "Waiting for the other bid.");
    else if (outcome.winners.length !== 1) show("status", "It is a draw.");
    else show("status", outcome.winners[0] === seat ? "You win." : "You lose.");
  }
}

async function lobby(form: HTMLFormElement) {
  form.hidden = false;
  form.onsubmit = (event) => {
    event.preventDefault();
    const players = new FormData(form).getAll("player") as string[];
    ask<string[]>("/matches", { method: "POST", body: JSON.stringify(players) }).then((keys) => {
      const link = (key: string, seat: number) =>
        Object.assign(element("a", "", `Play as ${players[seat] ?? ""}`), {
          href: `/#${key}`,
          target: "_blank",
        });
      show("status", ...keys.map(link));
    }, complain);
  };
  const results = await ask<string[]>("/results");
  show("results", ...results.map((result) => element("li", "", result)));
}

onhashchange = () => location.reload();
const [form] = document.forms;
if (location.hash) play(location.hash.slice(1)).catch(complain);
else if (form) lobby(form).catch(complain);
