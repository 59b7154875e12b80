import assert from "node:assert/strict";
import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { button, eventually, field, link, region, shows, suite } from "./browser.js";
import { dungeon, ogre, opera } from "./fixtures.js";
import { ROOT } from "./server.js";

async function prepare(server) {
  await opera(server);
  await ogre(server);
  await dungeon(server, "crawl");
  await server.act("crawl", 0, { reveal: { row: 2, col: 3 } });
  await server.act("crawl", 0, { reveal: { row: 0, col: 0 } });

  const setup = { teams: [{ stash: { items: ["attack", "red", "red"] } }] };
  await server.create({ match: "forge", game: "constructs", players: ["cy", "di"], setup });
  await server.act("forge", 0, { combine: { items: ["red", "attack", "red"] } });
  await server.act("forge", 0, { equip: { construct: 0, item: "strike" } });

  server.run("rules", "add", `${ROOT}/examples/lua/nim.lua`);
  await server.create({ match: "heaps", game: "nim" });
  const { legal_actions } = await server.call("ReplayService/GetState", {
    match: "heaps",
    legal_actions: true,
  });
  await server.append("heaps", 0, { action: legal_actions[0].action });
}

const listed = (page) => page.locator("tbody td:first-child").allInnerTexts();
const counter = (page) => page.locator("output");

async function find(open, label, value, match) {
  const page = await open("/");
  await (label === "Game"
    ? field(page, label).selectOption(value)
    : field(page, label).fill(value));
  await button(page, "Search").click();
  await eventually(() => listed(page), [match]);
  await link(page, match).click();
  await counter(page).waitFor();
  return page;
}

suite("finding and replaying matches", { prepare }, (server, test) => {
  test("a chess game is found by its player and stepped through", async (open) => {
    const page = await find(open, "Player", "Morphy", "opera");
    await shows(page.locator(".page-head"), "Morphy won (checkmate)");
    await page.getByLabel("d8, white rook").waitFor();

    await page.keyboard.press("Home");
    await page.getByLabel("e2, white pawn").waitFor();
    await page.keyboard.press("ArrowRight");
    await page.getByLabel("e4, white pawn").waitFor();
    assert.equal(await page.locator(".chess > .last").count(), 2);

    await field(page, "Turn").fill("32");
    await shows(region(page, "What happened"), "Nxb8");
    await eventually(() => page.url(), /#\/matches\/opera\?turn=32$/);
    await page.reload();
    await page.getByLabel("b8, black knight").waitFor();
  });

  test("play runs to the end, and pause stops it", async (open) => {
    const page = await open("#/matches/opera?turn=28");
    await field(page, "Speed").selectOption("16×");
    await button(page, "Play").click();
    await shows(counter(page), "Turn 33 of 33");

    await field(page, "Speed").selectOption("½×");
    await button(page, "Play").click();
    await button(page, "Pause").click();
    await button(page, "Play").waitFor();
    await shows(counter(page), /Turn [0-3] of/);
  });

  test("a relics run marks what changed, says why, and filters its effects", async (open) => {
    const page = await find(open, "Game", "relics", "ogre");
    const ada = page.getByRole("article", { name: "ada" });
    await shows(ada.locator(".life mark"), "500-250");
    await shows(region(page, "What happened"), "Safeguard Prism");

    await button(page, "Previous turn").click();
    await shows(ada.locator(".life"), "750 /");
    assert.equal(await ada.locator(".life mark").count(), 0);

    const timeline = region(page, "Timeline");
    await field(timeline, "Kind").selectOption("relic_effect");
    await eventually(() => timeline.locator(".turn").allInnerTexts(), ["5"]);
    await timeline.locator(".turn").click();
    await shows(counter(page), "Turn 5 of 5");
    await field(timeline, "Words").fill("nothing says this");
    await shows(timeline, "Set one of them back to Any");
  });

  test("a runes run shows its hidden monsters to an auditor alone", async (open) => {
    const page = await find(open, "Player", "bo", "crawl");
    await region(page, "Shop").waitFor();
    await button(page, "First turn").click();
    await button(page, "Show secrets").click();
    await button(page, "Row 2, column 3: closed, hides a monster of 2").waitFor();

    await field(page, "Viewer").selectOption("bo");
    await button(page, "Row 2, column 3: closed").waitFor();
    await button(page, "Next turn").click();
    await button(page, "Row 2, column 3: monster of 2").waitFor();
    await shows(page.locator(".gauges mark"), "1-2");
  });

  test("a constructs match shows one workshop to each seat", async (open) => {
    const page = await find(open, "Game", "constructs", "forge");
    await field(page, "Viewer").selectOption("cy");
    const first = page.getByRole("article", { name: "Construct 0" });
    await shows(first, "Strike");
    await page.keyboard.press("ArrowLeft");
    await shows(page.locator(".shelf .fresh"), "Strike");
    assert.doesNotMatch(await first.innerText(), /Strike/);

    await field(page, "Viewer").selectOption("di");
    await shows(page.locator(".team").first(), "hidden from the viewer");
    assert.doesNotMatch(await page.locator(".table-top").innerText(), /strike/i);
  });

  test("a scripted game is a tree with its changes marked", async (open) => {
    const page = await find(open, "Game", "nim", "heaps");
    await page.locator(".tree mark").first().waitFor();
    await page.keyboard.press("ArrowLeft");
    await eventually(() => page.locator(".tree mark").count(), 0);
  });

  test("a match without rules is replayed too", async (open) => {
    await server.create({ match: "opaque", game: "log-only" });
    await server.act("opaque", 0, { effects: [{ kind: "damage", source: "trap", value: 7 }] });
    const page = await open("#/matches/opaque?viewer=everything");
    await shows(region(page, "What happened"), /reported.*trap|trap.*reported/i);
  });

  test("the search takes labels and times", async (open) => {
    const page = await find(open, "Label", "site=Paris", "opera");
    await page.goBack();
    await field(page, "Stored before").fill("2001-01-01T00:00");
    await button(page, "Search").click();
    await shows(page.locator(".empty"), "Change the search");

    await field(page, "Stored before").fill("");
    await field(page, "Stored since").fill("2001-01-01T00:00");
    await button(page, "Search").click();
    await eventually(() => listed(page), ["opera"]);

    await field(page, "Label").fill("Paris");
    await button(page, "Search").click();
    await shows(page.getByRole("alert"), "as in season=3");
  });

  test("a live match is followed, across a restart of the server", async (open) => {
    await server.create({ match: "live", game: "chess" });
    const page = await open("#/matches/live");
    await shows(counter(page), "Turn 0 of 0");
    await server.move("live", "f3 e5");
    await page.getByLabel("e5, black pawn").waitFor();

    await button(page, "Previous turn").click();
    await server.move("live", "g4");
    await shows(counter(page), "Turn 1 of 3");
    await button(page, "Follow live").click();
    await shows(counter(page), "Turn 3 of 3");

    await server.stop();
    await shows(page.locator(".notice.warn"), "connection to the server is lost");
    await server.start();
    await server.move("live", "Qh4");
    await shows(page.locator(".page-head"), "Black won (checkmate)");
    await page.getByLabel("h4, black queen").waitFor();
    assert.deepEqual(await page.locator(".entries .turn").allInnerTexts(), [
      "0",
      "1",
      "2",
      "3",
      "4",
    ]);
  });

  test("a live match is read afresh when the store goes back in time", async (open) => {
    const [data, copy] = ["data", "copy"].map((name) => join(server.folder, name));
    await server.create({ match: "rewound", game: "chess" });
    await server.stop();
    cpSync(data, copy, { recursive: true });
    await server.start();
    await server.move("rewound", "e4 e5");
    const page = await open("#/matches/rewound");
    await shows(counter(page), "Turn 2 of 2");

    await server.stop();
    rmSync(data, { recursive: true });
    renameSync(copy, data);
    await server.start();
    await server.move("rewound", "d4");
    await shows(counter(page), "Turn 1 of 1");
    await page.getByLabel("d4, white pawn").waitFor();
  });

  test("leaving a live match gives its connection back", async (open) => {
    const page = await open("#/matches/ogre");
    for (let visit = 0; visit < 8; ++visit) {
      const [match, shown] = visit % 2 ? ["ogre", "Turn 5 of 5"] : ["forge", "Turn 2 of 2"];
      await page.goto(`${server.url}/#/matches/${match}`);
      await shows(counter(page), shown);
    }
  });
});
