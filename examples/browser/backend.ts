// The studio's own server. It makes matches, gives out tokens, and hears of results.
// A real one knows its players by their accounts, and keeps these two maps in a database.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { Client } from "scoresheet";
import { Webhook } from "standardwebhooks";

export interface Invitation {
  url: string;
  match: string;
  seat: number;
  players: string[];
  token: string;
}

interface MatchEvent {
  type: string;
  data: { match: string; players: string[]; outcome: { scores: number[] } };
}

const [port = "", url = ""] = process.argv.slice(2);
const client = new Client({ url, token: () => readFileSync("run/backend.token", "utf8") });
const webhook = new Webhook(readFileSync("run/webhook.secret", "utf8").trim());
const invitations = new Map<string, Omit<Invitation, "token">>();
const results = new Map<string, string>();

const FILES = new Map([
  ["/", { file: "index.html", type: "text/html" }],
  ["/style.css", { file: "style.css", type: "text/css" }],
  ["/page.js", { file: "dist/page.js", type: "text/javascript" }],
]);

async function startMatch(players: unknown): Promise<string[]> {
  if (!Array.isArray(players) || !players.every((name) => typeof name === "string")) {
    throw new Error("Send a list of two names.");
  }
  const { match } = await client.create({ game: "goofspiel", players });
  return players.map((_, seat) => {
    const key = randomUUID();
    invitations.set(key, { url, match, seat, players });
    return key;
  });
}

async function invite(key: string): Promise<Invitation> {
  const found = invitations.get(key);
  if (!found) throw new Error("There is no such invitation.");
  return { ...found, token: await client.issueToken(found.match, { seat: found.seat }) };
}

/** A webhook may come twice, so a result is kept under its match's id. */
function hear({ type, data: { match, players, outcome } }: MatchEvent) {
  const line = players.map((name, seat) => `${name} ${outcome.scores[seat] ?? 0}`).join(", ");
  if (type === "match.finished") results.set(match, line);
  if (type === "match.voided") results.set(match, `${line} (void)`);
  return {};
}

async function answer(request: IncomingMessage): Promise<unknown> {
  const route = `${request.method ?? ""} ${request.url ?? ""}`;
  const [, key] = /^GET \/invitations\/(.+)/.exec(route) ?? [];
  if (key) return invite(key);
  if (route === "GET /results") return [...results.values()].reverse();
  if (route === "POST /matches") return startMatch(JSON.parse(await text(request)));
  if (route !== "POST /webhook") throw new Error("There is no such page.");
  const headers = request.headers as Record<string, string>;
  return hear(webhook.verify(await text(request), headers) as MatchEvent);
}

createServer((request, response) => {
  const send = (status: number, type: string, body: string | Buffer) =>
    response.writeHead(status, { "Content-Type": `${type}; charset=utf-8` }).end(body);
  const page = FILES.get(request.url ?? "");
  if (page) return void send(200, page.type, readFileSync(page.file));
  answer(request).then(
    (reply) => send(200, "application/json", JSON.stringify(reply)),
    (error: unknown) => send(400, "text/plain", (error as Error).message),
  );
}).listen(Number(port), "127.0.0.1", () => console.log(`Play at http://127.0.0.1:${port}/`));
