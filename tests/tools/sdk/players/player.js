// The TypeScript client's part in tests/e2e/test_clients.py, which describes it.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Client } from "scoresheet";

const [address, tokenFile] = process.argv.slice(2);
const say = (line) => process.stdout.write(`${line}\n`);

function token() {
  say("token");
  return readFileSync(tokenFile, "utf8");
}

const seat = await new Client({ url: `http://${address}`, token }).join("m", 0);

async function watch() {
  for await (const { event, view } of seat.watch({ fromStart: true })) {
    if (event) say(`saw ${event.sequence} ${view.total}`);
  }
}

async function play() {
  for await (const line of createInterface({ input: process.stdin })) {
    await seat.act(JSON.parse(line)).then(
      (receipt) => say(`stored ${receipt.events}`),
      (error) => say(`refused ${error.reason}`),
    );
  }
}

await Promise.all([watch(), play()]);
