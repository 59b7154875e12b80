// Matches that several suites look at.

import { payload } from "./server.js";

export const OPERA =
  "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7 O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8 Rd8#";

export async function opera(server) {
  const players = ["Morphy", "Brunswick and Isouard"];
  await server.create({ match: "opera", game: "chess", players, labels: { site: "Paris" } });
  const events = OPERA.split(" ").map((move, i) => ({
    seat: i % 2,
    number: (i >> 1) + 1,
    action: payload({ move }),
  }));
  await server.call("LogService/Append", { match: "opera", events });
}

/** The ogre hits Ada for 250 on turns 3 and 5, and the second hit sets off her Prism. */
export async function ogre(server, match = "ogre", profile = {}) {
  const setup = {
    party: [{ id: "ada", max_hp: 1000, atk: 100 }],
    relics: { safeguard_prism: 1 },
    battles: [{ foes: [{ id: "ogre", max_hp: 5000, atk: 250 }] }],
  };
  await server.create({ match, game: "relics", players: ["ada"], setup, profile });
  await server.act(match, 0, { start_battle: {} });
  for (let turn = 2; turn <= 5; ++turn) await server.act(match, 0, { step: {} });
}

/** One floor, with a monster that deals 2 in its bottom right corner. */
export function dungeon(server, match, setup = {}) {
  const boards = [
    ["....", "....", "...2"],
    ["..", ".1"],
  ];
  return server.create({ match, game: "runes", players: ["bo"], setup: { boards, ...setup } });
}

export const resign = (server, match) =>
  server.append(match, 0, { end: { reason: "END_REASON_RESIGNED" } });
