// Draws the game in the console. build.js puts it, with the styles, into one page.

import type { View } from "./rules.js";
import { draw, type Table } from "./table.js";

interface Show {
  type: string;
  match: { players: string[] };
  seat: number | null;
  view: View;
  legal: Table["legal"];
}

addEventListener("message", ({ data }: MessageEvent<Show>) => {
  if (data.type !== "show") return;
  const { match, seat, view, legal } = data;
  const onBid: Table["onBid"] = (seat, action) =>
    parent.postMessage({ type: "act", seat, action }, "*");
  document.body.replaceChildren(
    draw({ view, players: match.players, seat: seat ?? 0, legal, onBid }),
  );
});
