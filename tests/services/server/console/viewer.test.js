import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import {
  button,
  eventually,
  field,
  fitsItsWidth,
  PHONE,
  seriousFaults,
  shows,
  suite,
} from "./browser.js";
import { ROOT } from "./server.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const DOCUMENTED = /```html\n(<!doctype.*?)```/s.exec(read("docs/reference/viewer.md"))[1];
const HOSTILE = read("tests/services/server/console/hostile_viewer.html");
const SETTLE_MS = 500; // For a request that was let through to arrive.

const CARDS = `return {
  name = "cards",
  init = function() return { hands = { "own_card", "marked_card" }, played = 0 } end,
  apply = function(state, seat, action, ctx)
    state.played = state.played + 1
    ctx.emit { kind = "peek", source = state.hands[seat + 1], visible_to = { seat } }
  end,
  view = function(state, seat) return { hand = seat and state.hands[seat + 1] } end,
}`;

/** A site on loopback that serves `page`, and notes each connection and each datagram. */
async function listen() {
  const site = { page: "", contacts: [] };
  const http = createServer((request, response) => {
    site.contacts.push(request.url);
    response.setHeader("Content-Type", "text/html").end(site.page);
  });
  http.on("connection", (socket) => {
    site.contacts.push("tcp");
    socket.unref();
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const udp = createSocket("udp4", () => site.contacts.push("udp"));
  await once(udp.bind(http.address().port, "127.0.0.1"), "listening");
  http.unref();
  udp.unref();
  site.host = `127.0.0.1:${http.address().port}`;
  site.url = `http://${site.host}`;
  return site;
}

const [friend, stranger, target, control] = await Promise.all(Array.from({ length: 4 }, listen));

const viewerIn = (page) => page.frameLocator("iframe.viewer").frameLocator("iframe");

/** The hostile page's frame, once it has been shown the match. */
async function hostileIn(page) {
  const body = await viewerIn(page).locator("body").elementHandle();
  const frame = await body.ownerFrame();
  await eventually(() => frame.evaluate(() => window.heard?.length > 0), true);
  return frame;
}

/** Returns before the attempt begins, since that may be the end of its frame. */
const attempt = (frame, kind, way) =>
  frame.evaluate(([kind, way]) => void window.setTimeout(window[kind][way], 50), [kind, way]);
const waysOf = (frame, kind) => frame.evaluate((kind) => Object.keys(window[kind]), kind);

async function prepare(server) {
  const nim = join(ROOT, "examples/lua/nim.lua");
  server.run("rules", "add", nim, "--no-check", "--viewer", server.write("nim.html", DOCUMENTED));
  const hostile = server.write("hostile.html", HOSTILE.replace('"TARGET"', `"${target.host}"`));
  server.run("rules", "add", server.write("cards.lua", CARDS), "--no-check", "--viewer", hostile);
  for (const match of ["replay", "live"]) {
    await server.create({ match, game: "nim", players: ["ann", "bo"], setup: { pile: 7 } });
  }
  await server.act("replay", 0, { take: 3 });
  await server.create({ match: "cards", game: "cards" });
  await server.act("cards", 1, { discard: "marked_discard" });
}

const configure = (server) => server.options.push("--allow-frame", friend.url);

suite("a studio's viewer", { keys: true, configure, prepare }, (server, test) => {
  const seatToken = (match) => server.token("--role", "player", "--match", match, "--seat", "0");
  const openCards = async (context, token) => {
    const page = await context.newPage();
    await page.goto(`${server.url}/#/play/cards?token=${token}`);
    return page;
  };

  test("the documented page draws each turn of a replay", async (open) => {
    const page = await open(`#/matches/replay?token=${server.admin}`, PHONE);
    await shows(viewerIn(page).locator("#heap"), /^●{4}$/);
    await button(page, "First turn").click();
    await shows(viewerIn(page).locator("#heap"), /^●{7}$/);
    assert.equal(await viewerIn(page).getByRole("button").count(), 0);
    await eventually(
      async () => (await page.locator("iframe.viewer").boundingBox()).height < 200,
      true,
    );
    await fitsItsWidth(page);
    assert.deepEqual(await seriousFaults(page), []);
  });

  test("it plays a seat's action, and shows the other's", async (open) => {
    const page = await open(`#/?token=${seatToken("live")}`);
    await viewerIn(page).getByRole("button").nth(1).click();
    await shows(viewerIn(page).locator("#heap"), /^●{5}$/);
    await server.act("live", 1, { take: 2 });
    await shows(viewerIn(page).locator("#heap"), /^●{3}$/);
    await viewerIn(page).getByRole("button").nth(2).click();
    await eventually(async () => (await server.state("live")).outcome?.winners, [0]);
  });

  test("a page's error is shown, and one as tall as its frame stops growing", async (_, context) => {
    server.run("rules", "add", "--log-only", "tall");
    const html = `<body style="min-height: 100vh"><script>missing()</script>`;
    server.run("rules", "viewer", "tall", "--set", server.write("tall.html", html));
    await server.create({ match: "tall", game: "tall" });
    const page = await context.newPage();
    await page.goto(`${server.url}/#/matches/tall?token=${server.admin}`);
    await shows(page.getByRole("alert"), "missing is not defined");
    await setTimeout(SETTLE_MS);
    assert((await page.locator("iframe.viewer").boundingBox()).height < 500);
  });

  test("only an allowed site can embed, and only a replay", async (_, context) => {
    const page = await context.newPage();
    const embed = async (site, address) => {
      site.page = `<iframe src="${server.url}/${address}?token=${server.admin}"></iframe>`;
      await page.goto(site.url);
      return page.frameLocator("iframe");
    };
    const replay = await embed(friend, "#/matches/replay");
    await shows(viewerIn(replay).locator("#heap"), /^●{4}$/);
    assert.equal(await replay.getByText(/Fork here|Take a seat|Audit|Sign out/).count(), 0);
    await shows((await embed(friend, "#/play/replay")).locator("main"), "Only a replay");

    const refused = page.waitForEvent("console", (line) => /frame-ancestors/.test(line.text()));
    await embed(stranger, "#/matches/replay");
    await refused;
  });

  test("a frame whose token is refused does not say to sign in", async (_, context) => {
    const page = await context.newPage();
    friend.page = `<iframe src="${server.url}/#/matches/replay?token=stale"></iframe>`;
    await page.goto(friend.url);
    await shows(page.frameLocator("iframe").getByRole("alert"), "Reload the page, or ask");
  });

  test("outside the sandbox, the hostile page reaches its listener", async (_, context) => {
    friend.page = HOSTILE.replace('"TARGET"', `"${control.host}"`);
    const page = await context.newPage();
    await page.goto(friend.url);
    for (const way of await waysOf(page, "requests")) await attempt(page, "requests", way);
    await attempt(page, "exits", "webrtc in a frame");
    const paths = ["/fetch", "/beacon", "/image", "/style", "/frame", "/prefetch", "udp"];
    await eventually(() => paths.filter((path) => !control.contacts.includes(path)), []);
  });

  test("a hostile page reaches no network", async (_, context) => {
    const token = seatToken("cards");
    const tryWays = async (kind, choose) => {
      const page = await openCards(context, token);
      const frame = await hostileIn(page);
      await button(frame, "Press").click();
      const ways = await waysOf(frame, "exits");
      for (const way of await choose(frame)) await attempt(frame, kind, way);
      await setTimeout(SETTLE_MS);
      assert.deepEqual(target.contacts, []);
      assert.deepEqual(
        context.pages().map((open) => new URL(open.url()).origin),
        [server.url],
      );
      await page.close();
      return ways;
    };
    const exits = await tryWays("requests", (frame) => waysOf(frame, "requests"));
    for (const way of exits) await tryWays("exits", () => [way]);
  });

  test("a hostile page learns no token and no other seat's secret", async (_, context) => {
    const token = seatToken("cards");
    const frame = await hostileIn(await openCards(context, token));
    for (const way of await waysOf(frame, "reads")) {
      await assert.rejects(
        frame.evaluate((way) => window.reads[way](), way),
        /SecurityError/,
        way,
      );
    }
    const known = await frame.evaluate(() => {
      const { referrer, baseURI, documentElement } = document;
      return JSON.stringify([
        window.heard,
        referrer,
        baseURI,
        window.name,
        documentElement.outerHTML,
      ]);
    });
    assert.match(known, /own_card/);
    assert.doesNotMatch(known, /marked_/);
    assert(!known.includes(token.split(".")[2]));
  });

  test("it forgets an auditor's view when a seat's is chosen", async (_, context) => {
    const page = await context.newPage();
    await page.goto(`${server.url}/#/matches/cards?viewer=everything&token=${server.admin}`);
    const heard = async () => (await hostileIn(page)).evaluate(() => JSON.stringify(window.heard));
    assert.match(await heard(), /marked_card/);
    await field(page, "Viewer").selectOption("0");
    await eventually(() => heard().catch(() => ""), /"seat":0,"turn"/);
    assert.doesNotMatch(await heard(), /marked_/);
  });

  test("it cannot act unasked, or for another seat", async (_, context) => {
    const eager = `<button onclick="act({ asked: true }, 1)">Press</button>
      <script>addEventListener("message", () => act({ asked: false }), { once: true })</script>`;
    const html = HOSTILE.replace('"TARGET"', `"${target.host}"`).replace(
      "<button>Press</button>",
      eager,
    );
    server.run("rules", "viewer", "cards", "--set", server.write("eager.html", html));
    await server.create({ match: "eager", game: "cards" });
    const page = await context.newPage();
    const shown = page.waitForResponse(/ExplainTurn/);
    // Not through a locator, since the driver's own scripts count as the user's activity.
    await page.goto(`${server.url}/#/play/eager?seat=0&token=${server.admin}`);
    await shown;
    await setTimeout(4 * SETTLE_MS);
    assert.equal((await server.state("eager")).turn, 0);

    await button(await hostileIn(page), "Press").click();
    const request = { match: "eager", viewer: { auditor: {} } };
    const played = async () =>
      (await server.call("ReplayService/ListEvents", request)).events.map(({ seat, action }) => [
        seat,
        action.json,
      ]);
    await eventually(played, [[0, '{"asked":true}']]);
  });
});
