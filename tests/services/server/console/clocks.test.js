// A four-player game with timers, leavers, places, undo and fractions.

import assert from "node:assert/strict";
import {
  button,
  dialog,
  eventually,
  field,
  fitsItsWidth,
  link,
  PHONE,
  region,
  shows,
  suite,
} from "./browser.js";
import { payload, ROOT } from "./server.js";

const HOUR_MS = 3_600_000;
const PLAYERS = ["ann", "bo", "<s>cy</s>", "di"];
const PLACES = "1st di 1.5 2nd bo 0.125 3rd ann 0 4th <s>cy</s> 0";
const RESIGN = { end: { reason: "END_REASON_RESIGNED" } };

const create = (server, match, profile) =>
  server.create({ match, game: "kiln", players: PLAYERS, profile });

async function eventsReach(server, match, events) {
  await eventually(async () => (await server.state(match)).events, events);
}

/** Turn 3 is undone, turn 6 is a timer, turn 8 a leave, and a timer is dropped after turn 7. */
async function prepare(server) {
  server.run("rules", "add", `${ROOT}/tests/support/kiln.lua`, "--no-check");
  await create(server, "done");
  await server.act("done", 3, { stoke: 1.5 });
  await server.act("done", 1, { stoke: 0.125 });
  await server.act("done", 0, { emit: [{ value: 40 }] });
  await server.act("done", 0, { undo: 3 });
  await server.act("done", 0, { timer: "fuse", ms: 1, emit: [{ value: 2, text: "Bang." }] });
  await eventsReach(server, "done", 6);
  await server.act("done", 0, { timer: "broken", ms: 1 });
  await eventsReach(server, "done", 8);
  for (const seat of [2, 0, 1]) await server.append("done", seat, RESIGN);
}

async function secondsLeft(page) {
  const [minutes, seconds] = (await page.getByRole("timer").innerText()).split(":");
  return 60 * Number(minutes) + Number(seconds);
}

async function hasNoMarkupOfTheGames(page) {
  assert.equal(await page.locator("main :is(s, u, i), .effects b, dialog u").count(), 0);
}

suite("clocks, leavers and places", { prepare }, (server, test) => {
  test("a replay tells timers, leavers and undone turns from actions", async (open) => {
    const page = await open("#/matches/done?turn=3&viewer=everything");
    const [timeline, explanation] = ["Timeline", "What happened"].map((name) => region(page, name));
    await shows(timeline, "1 di stokes the <i>kiln</i> by 1.5 The <b>coal</b> glows.");
    await shows(timeline, "3 ann tinkers Taken back");
    await shows(timeline, '6 timer "fuse" runs out Timer Bang.');
    await shows(timeline, '7 timer "broken" is dropped: the rules failed Dropped');
    await shows(timeline, "8 <s>cy</s> resigns Leaves Seat 2 is eliminated.");
    assert.equal(await timeline.locator(".undone").count(), 1);
    await shows(explanation, "Turn 4 takes this turn back");

    await timeline.getByRole("button", { name: "fuse" }).click();
    await shows(explanation, 'The clock timer "fuse" runs out Bang.');
    await timeline.getByRole("button", { name: "by 0.125" }).click();
    await field(explanation, "Details").check(); // Before the address has followed the turn.
    await shows(explanation, "seat 1 · value 0.125");
    await timeline.getByRole("button", { name: "ann resigns" }).click();
    await shows(region(page, "The match"), "turn 10:00 ann is out <s>cy</s> is out");
    assert.equal(await page.locator(".clock.running").count(), 0);

    await button(page, "Rules").click();
    await shows(region(page, "Catalogue"), "Lump of <u>coal</u> Power 1");
    await hasNoMarkupOfTheGames(page);
  });

  test("an undo that is undone gives its turn back", async (open) => {
    await create(server, "redo");
    for (const action of [{ stoke: 1 }, { undo: 1 }]) await server.act("redo", 0, action);
    const page = await open("#/matches/redo");
    const undone = () => page.locator(".undone .turn").allInnerTexts();
    await eventually(undone, ["1"]);
    await server.act("redo", 0, { undo: 2 });
    await eventually(undone, ["2"]);
  });

  test("places and scores show wherever the outcome does", async (open) => {
    const places = {
      "#/matches?game=kiln": "table",
      "#/matches/done": ".explanation",
      "#/play/done?seat=0": ".transport",
      "#/audit/match?match=done": "main",
    };
    for (const [address, where] of Object.entries(places)) {
      const page = await open(address, PHONE);
      await shows(page.locator(where), `di won (last standing) ${PLACES}`);
      await fitsItsWidth(page);
      await hasNoMarkupOfTheGames(page);
    }
  });

  for (const errorMs of [HOUR_MS, -HOUR_MS]) {
    test(`a clock runs by the server's time in a browser that is ${errorMs} ms off`, async (open) => {
      const match = `skew${errorMs}`;
      await create(server, match);
      const dueMs = Date.parse((await server.state(match)).timers[0].due);
      const page = await open(`#/matches/${match}?viewer=spectator`);
      await page.addInitScript((error) => {
        const now = Date.now;
        Date.now = () => now() + error;
      }, errorMs);
      await page.reload();
      const first = await secondsLeft(page);
      await eventually(async () => (await secondsLeft(page)) <= first - 3, true);
      const errorS = async () => Math.abs((await secondsLeft(page)) - (dueMs - Date.now()) / 1000);
      await eventually(async () => (await errorS()) < 2, true);
    });
  }

  test("a seat resigns, and watches the others run out of time", async (open) => {
    await create(server, "live");
    await server.act("live", 0, { timer: "secret", ms: HOUR_MS });
    const page = await open("#/play/live?seat=1");
    await button(page, "stokes the <i>kiln</i> by 1.5").click();
    await shows(page.locator("output"), "Turn 2");
    assert.deepEqual(await page.locator(".clock.running > span").allInnerTexts(), ["turn"]);

    await button(page, "Resign").click();
    await shows(dialog(page, "Resign as bo?"), "you can watch them");
    await button(dialog(page, "Resign as bo?"), "Resign").click();
    await shows(region(page, "The match"), /You are out, and watching Turn 3 turn \S+ bo is out/);
    assert.equal(await region(page, "Your move").count(), 0);

    const hurry = {
      sender: "SENDER_REFEREE",
      number: 1,
      propose: { profile: payload({ turn_ms: 200 }) },
    };
    await server.call("LogService/Append", { match: "live", events: [hurry] });
    for (const stoke of [2, 3]) await server.act("live", 3, { stoke });
    await shows(page.locator(".transport"), "1st di 5 2nd <s>cy</s> 0 3rd ann 0 4th bo 1.5");
    assert.equal(await page.getByRole("timer").count(), 0);
  });

  test("the editor takes a fraction", async (open) => {
    await create(server, "tuned");
    const page = await open("#/matches/tuned");
    await button(page, "Rules").click();
    await button(page, "Edit the profile").click();
    await field(page, "Power").fill("1.25");
    await button(page, "Save and propose").click();
    await eventsReach(server, "tuned", 1);
    await server.act("tuned", 0, {});
    assert.equal((await server.state("tuned")).profile.power, 1.25);
  });

  test("figures keep their fractions, and lead to them", async (open) => {
    await server.create({ match: "alone", game: "kiln", profile: { power: 0.5 } });
    await server.act("alone", 0, { emit: [{ value: 0.25 }, { value: 0.25 }, { value: 6 }] });
    await server.act("alone", 0, { ranks: [1], scores: [2325.5] });
    await shows((await open("#/matches/alone")).locator(".page-head"), "Score 2,325.5");

    const [{ profile_id }] = server
      .run("stats", "--game", "kiln", "--json")
      .trim()
      .split("\n")
      .map(JSON.parse)
      .filter((line) => line.total_value === 3.25);
    const page = await open(`#/telemetry?game=kiln&profile_id=${profile_id}`);
    await shows(
      page.getByRole("table", { name: "Sources" }),
      "Lump of <u>coal</u> 0 1 3 3.25 0.125",
    );
    await link(page, "Lump of <u>coal</u>").click();
    await page.getByText("The same as a table").click();
    await link(page, "0.125").click();
    await shows(region(page, "Each trigger of 0.125"), /Value( alone, turn 1 0\.125){2}$/);
  });
});
