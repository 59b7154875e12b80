// examples/browser, installed and started as its guide says, and played in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { after, before, describe, it } from "node:test";
import {
  button,
  eventually,
  fitsItsWidth,
  launch,
  PHONE,
  shows,
} from "../../services/server/console/browser.js";
import { heard, PROGRAM, ROOT, stop } from "../../services/server/console/server.js";

async function freePorts(count) {
  const probes = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(probes.map((probe) => once(probe, "listening")));
  const ports = probes.map((probe) => probe.address().port);
  await Promise.all(probes.map((probe) => once(probe.close(), "close")));
  return ports;
}

function install(folder) {
  const filter = (file) => !["node_modules", "dist", "run"].includes(basename(file));
  cpSync(join(ROOT, "examples/browser"), folder, { recursive: true, filter });
  const packages = join(PROGRAM, "../../packages");
  const tarball = readdirSync(packages).findLast((name) => name.endsWith(".tgz"));
  const quiet = ["--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", ["install", "--no-save", ...quiet, join(packages, tarball)], { cwd: folder });
}

describe("the browser game", () => {
  const folder = mkdtempSync(join(tmpdir(), "scoresheet-example-"));
  const faults = [];
  let running, context, game, server;

  before(async () => {
    install(folder);
    const [GAME_PORT, GRPC_PORT, HTTP_PORT] = await freePorts(3);
    const PATH = dirname(PROGRAM) + delimiter + process.env.PATH;
    const env = { ...process.env, PATH, GAME_PORT, GRPC_PORT, HTTP_PORT };
    running = spawn(join(folder, "run.sh"), { env });
    [[game], [server]] = await Promise.all([
      heard(running.stdout, /Play at (\S+)\/\s/),
      heard(running.stderr, /are at (\S+)\/\s/),
    ]);
    context = await (await launch()).newContext();
    context.on("weberror", (fault) => faults.push(fault.error().stack));
  });
  after(async () => {
    await Promise.all([context?.browser().close(), running && stop(running)]);
    rmSync(folder, { recursive: true });
    assert.deepEqual(faults, []);
  });

  async function open(url) {
    const page = await context.newPage();
    await page.goto(url);
    return page;
  }

  async function deal(first) {
    const lobby = await open(game);
    await lobby.getByLabel("First player").fill(first);
    await button(lobby, "Deal").click();
    const links = lobby.getByRole("link");
    await eventually(() => links.count(), 2);
    const addresses = await links.evaluateAll((all) => all.map(({ href }) => href));
    return Promise.all(addresses.map(open));
  }

  const bid = (page, card) => page.locator("button:enabled", { hasText: `${card}` }).click();
  const results = async () => (await fetch(`${game}/results`)).json();

  it("is played to its end, and the backend and the console both show it", async () => {
    const name = "<b>ann</b>";
    const [ann, bo] = await deal(name);
    await bo.setViewportSize(PHONE);
    for (let card = 1; card <= 7; card++) {
      await bid(ann, (card % 7) + 1); // One more than bo's, but for the last round.
      await shows(bo.locator(".side.seat0"), "has bid");
      await shows(ann.locator(".chosen"), `${(card % 7) + 1}`);
      assert.equal(await bo.locator(".chosen").count(), 0);
      await bid(bo, card);
      await eventually(() => bo.locator(".round").count(), card);
      await fitsItsWidth(bo);
    }
    await shows(ann.getByRole("status"), "You win.");
    await shows(bo.getByRole("status"), "You lose.");
    const last = Number(await bo.locator(".round .card").last().innerText());
    await eventually(results, [`${name} ${28 - last}, bo ${last}`]);

    const { match } = await (await fetch(`${game}/invitations/${ann.url().split("#")[1]}`)).json();
    const token = readFileSync(join(folder, "run/admin.token"), "utf8").trim();
    const replay = await open(`${server}/#/matches/${match}?turn=14&token=${token}`);
    const viewer = replay.frameLocator("iframe").frameLocator("iframe");
    await shows(viewer.locator(".side.seat0"), `${name} ${28 - last} points`);
  });

  it("keeps a bid that was made offline across a reload", async () => {
    const [ann, bo] = await deal("ann");
    await ann.route("**/Append", (route) => route.abort());
    await bid(ann, 5);
    await shows(ann.getByRole("alert"), "Reconnecting");
    await ann.goto("about:blank");
    await ann.unroute("**/Append");
    assert.doesNotMatch(await bo.locator(".side.seat0").innerText(), /has bid/);
    await ann.goBack();
    await shows(bo.locator(".side.seat0"), "has bid");
    await shows(ann.locator(".chosen"), "5");
  });

  it("takes no webhook that the server did not sign", async () => {
    const data = { match: "forged", players: ["eve"], outcome: { scores: [99] } };
    const body = JSON.stringify({ type: "match.finished", data });
    assert.equal((await fetch(`${game}/webhook`, { method: "POST", body })).status, 400);
    assert.doesNotMatch(String(await results()), /eve/);
  });
});
