// Plays matches on boardgame.io's own client, which runs its reducer. It reads a line for each, and
// writes the whole state and seat 1's view at every turn.

import { readFileSync } from "node:fs";
import { Client } from "boardgame.io/client";
import draft from "./draft.js";
import four from "./four.js";
import race from "./race.js";

for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const { file, seats, seed, events } = JSON.parse(line);
  const game = { ...{ draft, four, race }[file], seed };
  const client = Client({ game, numPlayers: seats, playerID: "1", debug: false });
  const look = () => {
    client.updatePlayerID("1");
    const { G, ctx } = client.store.getState();
    // A copy, since its reducer changes parts of ctx in place.
    return JSON.parse(JSON.stringify({ state: { G, ctx }, view: { G: client.getState().G, ctx } }));
  };
  const turns = [look()];
  for (const { seat = 0, action } of events) {
    client.updatePlayerID(`${seat}`);
    (client.moves[action.move] ?? client.events[action.event])(...(action.args ?? []));
    turns.push(look());
  }
  console.log(JSON.stringify(turns));
}
