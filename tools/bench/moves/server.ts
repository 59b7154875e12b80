// server PORT: boardgame.io's own server, which by default keeps its matches in memory.

import { Server } from "boardgame.io/server";
import game from "./game.js";

// It takes only a port, and would otherwise listen on every address.
const server = Server({ games: [game], origins: false });
const listen = server.app.listen.bind(server.app);
server.app.listen = ((port: number, ready: () => void) =>
  listen(port, "127.0.0.1", ready)) as typeof listen;
void server.run(Number(process.argv[2]), () => console.log("listening on loopback"));
