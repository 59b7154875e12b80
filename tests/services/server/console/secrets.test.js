// Secrets are shown only when they are asked for.

import assert from "node:assert/strict";
import { button, eventually, field, link, region, shows, suite } from "./browser.js";
import { dungeon, resign } from "./fixtures.js";

const CLOSED = "Row 2, column 3: closed";
const EXPOSED = `${CLOSED}, hides a monster of 2`;

async function prepare(server) {
  await dungeon(server, "crawl");
  await server.act("crawl", 0, { flag: { row: 0, col: 0 } });
}

suite("secrets", { prepare }, (server, test) => {
  test("a replay hides them until Show secrets is pressed", async (open) => {
    const page = await open("#/matches/crawl");
    await button(page, CLOSED).waitFor();
    await button(page, "Show secrets").click();
    await button(page, EXPOSED).waitFor();
    await button(page, "Hide secrets").click();
    await button(page, CLOSED).waitFor();
  });

  test("chess has none to show", async (open) => {
    await server.create({ match: "plain", game: "chess" });
    const page = await open("#/matches/plain");
    await field(page, "Viewer").waitFor();
    assert.equal(await button(page, "Show secrets").count(), 0);
  });

  test("an arrow on the viewer's menu steps a turn, and keeps the viewer", async (open) => {
    const page = await open("#/matches/crawl?viewer=spectator");
    await field(page, "Viewer").press("ArrowLeft");
    await shows(page.locator("output"), "Turn 0 of 1");
    assert.equal(await field(page, "Viewer").inputValue(), "spectator");
  });

  test("a menu of seats changes only once it is open", async (open) => {
    await server.create({ match: "keys", game: "constructs" });
    for (const [address, label, chosen, next] of [
      ["#/matches/keys?viewer=spectator", "Viewer", "spectator", "0"],
      ["#/play/keys?seat=0", "Playing", "0", "1"],
    ]) {
      const page = await open(address);
      const menu = field(page, label);
      for (const key of ["ArrowDown", "PageDown", "End", "s"]) {
        await menu.press(key);
        assert.equal(await menu.inputValue(), chosen, key);
      }
      for (const key of ["Space", "ArrowDown", "Enter"]) await page.keyboard.press(key);
      await eventually(() => menu.inputValue(), next);
    }
  });

  test("an unknown viewer or seat is shown nothing", async (open) => {
    await shows((await open("#/matches/crawl?viewer=Spectator")).locator("main"), "no viewer");
    await shows((await open("#/play/crawl?seat=White")).locator("main"), "no seat");
  });

  test("a spectator who takes a seat, or forks, is asked which", async (open) => {
    await server.create({ match: "asked", game: "constructs" });
    for (const way of ["Take a seat", "Fork here"]) {
      const page = await open("#/matches/asked?viewer=spectator");
      await page.getByText(way).click();
      await shows(page.locator("main"), "Which seat do you take?");
      assert.equal(await page.locator(".team").count(), 0);
      await button(page, "Seat 1").click();
      await shows(page.locator(".teams"), /workshop is hidden.* Coins/);
    }
  });

  test("a seat is kept from play to the replay and back", async (open) => {
    await server.create({ match: "board", game: "chess" });
    const page = await open("#/play/board?seat=1");
    await link(page, "Replay").click();
    assert.equal(await field(page, "Viewer").inputValue(), "1");
    await link(page, "Take a seat").click();
    assert.equal(await field(page, "Playing").inputValue(), "1");
  });

  test("a match that ends while it is watched is revealed in its timeline too", async (open) => {
    const setup = { teams: [{ stash: { items: ["attack"] } }] };
    await server.create({ match: "forge", game: "constructs", setup, reveal: true });
    await server.act("forge", 0, { equip: { construct: 0, item: "attack" } });
    const page = await open("#/matches/forge");
    await shows(region(page, "Timeline"), "in secret");
    await resign(server, "forge");
    await shows(region(page, "Timeline"), "Equip construct 0 with Attack");
  });
});
