// Finding things as they are shown, and keeping one's place.

import assert from "node:assert/strict";
import { button, eventually, field, link, PHONE, region, shows, suite } from "./browser.js";
import { opera } from "./fixtures.js";

const EVENT = "Paris, round=1";

async function prepare(server) {
  await opera(server);
  for (let i = 0; i < 60; ++i)
    await server.create({ match: `m${i}`, game: "log-only", players: ["ann"] });
  const tags = Object.fromEntries([..."fghijklmnopqrs"].map((name) => [name, "1"]));
  const labels = { event: EVENT, ...tags };
  await server.create({ match: "pgn", game: "chess", players: ["Morphy, Paul", "b"], labels });
}

const listed = (page) => page.locator("tbody td:first-child").allInnerTexts();

suite("finding things", { prepare }, (server, test) => {
  test("a name or a label is suggested, clicked, or pasted with a space", async (open) => {
    const page = await open("/");
    await page.locator('datalist option[value="Morphy, Paul"]').waitFor({ state: "attached" });
    await button(page, "12 more labels").waitFor();
    for (const name of ["Morphy, Paul", `event=${EVENT}`]) {
      await link(page, name).click();
      await eventually(() => listed(page), ["pgn"]);
      await page.goBack();
    }
    await field(page, "Player").fill("Morphy, Paul ");
    await button(page, "Search").click();
    await eventually(() => listed(page), ["pgn"]);
  });

  test("a link's time is the same moment in every time zone", async (_, context) => {
    const tokyo = await context.browser().newPage({ timezoneId: "Asia/Tokyo" });
    await tokyo.goto(server.url);
    await field(tokyo, "Stored since").fill("2020-01-01T09:00");
    await button(tokyo, "Search").click();
    assert.match(decodeURIComponent(tokyo.url()), /since=2020-01-01T00:00Z/);
    await tokyo.reload();
    assert.equal(await field(tokyo, "Stored since").inputValue(), "2020-01-01T09:00");
    await tokyo.close();
  });

  test("a date that is typed adds one step to the history", async (open) => {
    const page = await open("#/telemetry?game=chess");
    const steps = () => page.evaluate(() => window.history.length);
    const before = await steps();
    await field(page, "Last day").pressSequentially("01012030");
    await page.keyboard.press("Enter");
    await eventually(() => page.url(), /last_day=2030-01-01/);
    assert.equal(await steps(), before + 1);
  });

  test("Back returns to the same rows, scroll and look-up", async (open) => {
    const page = await open("/");
    await button(page, "Show more").click();
    await link(page, "opera").click();
    await page.locator("output").waitFor();
    await page.goBack();
    const inSight = (one) => one.getBoundingClientRect().bottom <= window.innerHeight;
    await eventually(() => link(page, "opera").evaluate(inSight), true);

    await page.goto(`${server.url}/#/audit/player?player=ann`);
    await button(page, "Show more").click();
    await field(page, "Player id").fill("bo");
    await button(page, "Look up").click();
    await shows(page.locator(".empty"), "Nothing names");
    await page.goBack();
    await eventually(() => field(page, "Player id").inputValue(), "ann");
    await eventually(() => page.locator("tbody tr").count(), 50);
  });

  test("a replay goes to a turn, keeps its keys, and has its filter in the address", async (open) => {
    const page = await open("#/matches/opera");
    await field(page, "Go to turn").fill("12");
    await page.keyboard.press("Enter");
    await shows(page.locator("output"), "Turn 12 of");
    await field(page, "Details").press("ArrowRight");
    await shows(page.locator("output"), "Turn 13 of");
    await field(page, "Words").fill("Qb8");
    await eventually(() => page.url(), /words=Qb8/);
    await page.reload();
    await eventually(() => region(page, "Timeline").locator(".turn").allInnerTexts(), ["31"]);
  });

  test("many labels leave the board in sight", async (open) => {
    const page = await open("#/matches/pgn", PHONE);
    await button(page, "12 more labels").waitFor();
    assert((await page.locator(".grid.chess").boundingBox()).y < PHONE.height);
  });
});
