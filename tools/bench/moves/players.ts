// players GAME URL SECONDS: plays matches through each server's own client, and prints how many
// moves. A player moves on seeing the view after the opponent's move.

import { randomUUID } from "node:crypto";
import { Client as BoardgameIoClient } from "boardgame.io/client";
import { SocketIO } from "boardgame.io/multiplayer";
import { Client } from "scoresheet";
import { type Deck, MOVES } from "./deck.js";
import game from "./game.js";

const MATCHES_AT_ONCE = 4;
const [name = "", url = "", seconds] = process.argv.slice(2);
const client = new Client({ url });

const isToMove = ({ played }: Deck, seat: number) => played % 2 === seat && played < MOVES;

async function playOnScoresheet(match: string, seat: number): Promise<void> {
  const player = await client.join<Deck | { G: Deck }, object>(match, seat);
  for await (const { view } of player.watch()) {
    const deck = "G" in view ? view.G : view;
    if (isToMove(deck, seat)) await player.act({ move: "play", args: [deck.played % 23] });
  }
}

function playOnBoardgameIo(matchID: string, seat: number): Promise<void> {
  const multiplayer = SocketIO({ server: url, socketOpts: { forceNew: true } });
  const player = BoardgameIoClient({
    game,
    matchID,
    playerID: `${seat}`,
    multiplayer,
    debug: false,
  });
  let answered = -1;
  return new Promise((finished) => {
    const unsubscribe = player.subscribe((state) => {
      if (state?.ctx.gameover) {
        unsubscribe();
        player.stop();
        finished();
      } else if (state && isToMove(state.G, seat) && state.G.played > answered) {
        answered = state.G.played;
        setImmediate(() => player.moves.play?.(answered % 23));
      }
    });
    player.start();
  });
}

async function playUntil(deadline: number): Promise<number> {
  let moves = 0;
  for (; Date.now() < deadline; moves += MOVES) {
    const match = randomUUID();
    if (name !== "boardgame.io") await client.create({ game: name, match });
    const play = name === "boardgame.io" ? playOnBoardgameIo : playOnScoresheet;
    await Promise.all([play(match, 0), play(match, 1)]);
  }
  return moves;
}

const deadline = Date.now() + 1000 * Number(seconds);
void Promise.all(Array.from({ length: MATCHES_AT_ONCE }, () => playUntil(deadline))).then(
  (moves) => {
    console.log(moves.reduce((sum, count) => sum + count));
    process.exit();
  },
);
