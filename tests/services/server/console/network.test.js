// The console on a slow network, through an outage, and past the end of a token.

import assert from "node:assert/strict";
import { button, dialog, eventually, field, region, shows, slow, suite } from "./browser.js";
import { dungeon, opera, OPERA } from "./fixtures.js";
import { payload } from "./server.js";

const TALLY = `return {
  name = "tally", seats = 1, init = function() return {} end,
  view = function(state) return state end,
  apply = function() end,
}`;
const TALLY_VIEWER = `<button onclick='parent.postMessage({ type: "act", action: { add: 1 } }, "*")'>Add</button>`;

suite("a poor network", { prepare: opera }, (server, test) => {
  test("the board keeps moving while turns come faster than it loads", async (open) => {
    await server.create({ match: "fast", game: "chess" });
    const page = await open("#/matches/fast");
    await page.getByLabel("e2, white pawn").waitFor();
    await slow(page);
    const moves = OPERA.split(" ").slice(0, 6);
    const drawn = new Set();
    // A move overtakes every load, however slow the machine is.
    await page.route(/ExplainTurn/, async (route) => {
      drawn.add((await page.locator("output").innerText()).split(" ")[1]);
      const move = moves.shift();
      if (move) await server.move("fast", move);
      if (move) await shows(region(page, "Timeline"), move);
      await page.waitForTimeout(400); // Time for the page to abort the load, if it would.
      await route.continue();
    });
    await server.move("fast", moves.shift());
    await shows(page.locator("output"), "Turn 6 of 6");
    assert(drawn.size > 3, `only turns ${[...drawn]} were drawn`);
  });

  test("End follows a live match, and a pause keeps the timeline's scroll", async (open) => {
    await server.create({ match: "long", game: "chess" });
    await server.move("long", OPERA.split(" ").slice(0, 25).join(" "));
    const page = await open("#/matches/long?turn=1");
    await shows(page.locator("output"), "Turn 1 of 25");
    const entries = page.locator(".entries");
    // The list scrolls to its turn when the board has loaded, which is after the turn is shown.
    await shows(entries.locator("[aria-current=step]"), "e4");
    await entries.evaluate((list) => list.scrollTo(0, 200));
    await server.move("long", "Rxd7");
    await shows(page.locator("output"), "Turn 1 of 26");
    assert.equal(await entries.evaluate((list) => list.scrollTop), 200);

    await page.keyboard.press("End");
    await shows(page.locator("output"), "Turn 26 of 26");
    await server.move("long", "Rd1");
    await shows(page.locator("output"), "Turn 27 of 27");
  });

  test("runes takes every click, however fast they come", async (open) => {
    await dungeon(server, "flags");
    const page = await open("#/play/flags");
    await button(page, "Row 0, column 0: closed").waitFor();
    await slow(page);
    const tiles = await page.locator(".grid.runes > button").all();
    for (const tile of tiles.slice(0, 8)) await tile.dispatchEvent("contextmenu");
    await eventually(
      async () => (await server.state("flags")).state.board,
      ["FFFF", "FFFF", "####"],
    );
  });

  test("so does a studio's viewer", async (open) => {
    server.run("rules", "add", server.write("tally.lua", TALLY), "--no-check");
    server.run("rules", "viewer", "tally", "--set", server.write("tally.html", TALLY_VIEWER));
    await server.create({ match: "tally", game: "tally" });
    const page = await open("#/play/tally");
    const add = button(page.frameLocator(".viewer").frameLocator("iframe"), "Add");
    await add.waitFor();
    await slow(page);
    await add.click({ clickCount: 3 });
    await shows(page.locator("output"), "Turn 3");
  });

  test("an edit that is made while a layer loads is kept", async (open) => {
    const base = { name: "base", game: "chess", profile: payload({}) };
    await server.call("LibraryService/SaveProfile", base);
    const page = await open("#/profiles?game=chess");
    const preset = page.getByRole("checkbox", { name: "piece-hp" });
    await page.route(/GetProfile/, (route) => preset.check().then(() => route.continue()));
    await field(page, "Stack a saved profile").selectOption("base");
    await region(page, "Layers").getByRole("listitem", { name: "base" }).waitFor();
    assert(await preset.isChecked());
  });

  test("an outage leaves the board on show, and its notice goes with it", async (open) => {
    const page = await open("#/matches/opera?turn=1");
    await page.getByLabel("e4, white pawn").waitFor();
    await server.stop();
    try {
      await page.keyboard.press("ArrowRight");
      await shows(page.getByRole("alert"), "cannot be reached");
      assert(await page.getByLabel("e4, white pawn").isVisible());
    } finally {
      await server.start();
    }
    await page.getByLabel("e5, black pawn").waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
  });
});

suite("an expiring token", { keys: true, prepare: opera }, (server, test) => {
  const support = (...more) => server.token("--role", "support", "--subject", "sam", ...more);

  test("is replaced without losing a verdict that is half typed", async (open) => {
    server.run("dispute", "open", "opera", "T-1");
    const page = await open("/");
    await field(page, "Token").waitFor();
    const token = support("--ttl", "6s");
    await page.goto(`${server.url}/#/audit/dispute?match=opera&ticket=T-1&token=${token}`);
    await field(page, "Finding").selectOption({ index: 1 });
    await field(page, "Reasoning").fill("It was mate.");
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
    const call = () =>
      fetch(`${server.url}/scoresheet.v1.AccessService/GetCaller`, {
        method: "POST",
        headers,
        body: "{}",
      });
    await eventually(async () => (await call()).status, 401);

    await button(page, "Resolve, for good").click();
    await field(dialog(page, "Sign in again"), "Token").fill(support());
    await page.keyboard.press("Enter");
    await shows(region(page, "Give a verdict"), "You are signed in again");
    await button(page, "Resolve, for good").click();
    await shows(region(page, "History"), "It was mate.");
  });

  test("a role is told which pages are not for it", async (open) => {
    const page = await open(`#/?token=${server.token("--role", "analyst", "--subject", "al")}`);
    await button(page, "Sign out").waitFor();
    for (const address of ["/audit/player", "/play"]) {
      await page.goto(`${server.url}/#${address}`);
      await shows(page.locator("main"), "Your role may not use this page");
    }
  });
});
