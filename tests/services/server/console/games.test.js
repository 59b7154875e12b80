// Each game, played to its end with only what its page says.

import assert from "node:assert/strict";
import { button, eventually, group, PHONE, region, shows, square, suite } from "./browser.js";
import { dungeon } from "./fixtures.js";
import { payload } from "./server.js";

const status = (page) => page.locator(".transport [role=status]");
const guide = (page) => region(page, "How to play");

/** Clicks, and waits for the turn that it makes. */
async function play(page, target) {
  const turn = await page.locator("output").innerText();
  await target.click();
  await eventually(async () => (await page.locator("output").innerText()) !== turn, true);
}

suite("the games", {}, (server, test) => {
  test("chess tells of a draw offer, pins any piece, and ends in mate", async (open) => {
    await server.create({ match: "fool", game: "chess", players: ["ann", "bo"] });
    await server.move("fool", "f3");
    const page = await open("#/play/fool?seat=1", PHONE);
    await shows(guide(page), "Win as in standard chess. Click one of your pieces");
    await square(page, "e1").click();
    await shows(page.locator(".pinned"), "White king on e1");

    const board = () => page.locator(".grid.chess").evaluate((one) => one.offsetTop);
    const top = await board();
    await server.append("fool", 0, { end: { reason: "END_REASON_AGREED" } });
    await shows(region(page, "Draw offer"), "ann offers a draw");
    const { y, height } = await region(page, "Draw offer").boundingBox();
    assert(y >= 0 && y + height <= PHONE.height);
    assert.equal(await board(), top);
    await button(page, "Decline").click();

    await square(page, "e7").click();
    await play(page, square(page, "e5"));
    await server.move("fool", "g4");
    await shows(status(page), "Your turn");
    await square(page, "d8").click();
    await play(page, square(page, "h4"));
    await shows(status(page), "bo won (checkmate)");
  });

  test("a lone player is told how to fill the other seat", async (open) => {
    await server.create({ match: "lone", game: "chess" });
    await server.move("lone", "e4");
    const page = await open("#/play/lone?seat=0");
    await shows(page.locator("main"), /No move yet from Black. Press Invite .*Every seat/);
    await server.move("lone", "e5 d4");
    await shows(page.locator("output"), "Turn 3");
    assert.equal(await page.getByText("No move yet").count(), 0);
  });

  test("chess words its modifiers for players", async (open) => {
    const per_instance = [
      { square: "e2", damage_resistance_permille: 500 },
      { square: "d7", hp_bonus: 1 },
    ];
    await server.create({ match: "worded", game: "chess", profile: { per_instance } });
    await server.move("worded", "e4 d5 exd5");
    await shows(guide(await open("#/play/worded?seat=0")), "the changes that Profile lists");
    const timeline = region(await open("#/matches/worded"), "Timeline");
    await shows(timeline, /gains.* resistance.* Thanks to HP bonus/i);
    assert.doesNotMatch(await timeline.locator(".entries").innerText(), /_/);
  });

  test("runes says what its runes do, and why a button is off", async (open) => {
    const boards = [
      ["1..", "...", "..."],
      ["..", ".1"],
    ];
    const setup = { boards, runes: ["shield-bearer", "undying", "hardy"] };
    const profile = { dungeon: { floors: 2 }, undying: { tiles: 2 } };
    await server.create({ match: "crawl", game: "runes", setup, profile });
    const page = await open("#/play/crawl");
    await shows(guide(page), "Clear 2 floors");
    await shows(page.locator(".cues"), "Shield Bearer: +1 shield");
    await play(page, button(page, "Row 2, column 2: closed"));
    await shows(page.locator(".cues"), "Undying: ");
    await shows(group(page, "Potion"), "Your lives are full");
    await shows(group(page, "Shield"), /You need \d+ more gold/);
    await play(page, button(page, "Go down to the next floor"));
    for (const tile of ["0, column 0", "0, column 1", "1, column 0"])
      await play(page, button(page, `Row ${tile}: closed`));
    await shows(status(page), "Won");
  });

  test("runes asks before it discards a rune", async (open) => {
    await dungeon(server, "spare", { runes: ["hardy"] });
    const page = await open("#/play/spare");
    await button(page, "Discard Hardy").click();
    await play(page, button(page, "Discard"));
    await shows(page.locator(".shelf"), "Runes, 0 of 3");
  });

  test("relics is played by its first button", async (open) => {
    const battle = { foes: [{ id: "rat_2", max_hp: 150, atk: 10 }] };
    const setup = { party: [{ id: "ada", max_hp: 100, atk: 100 }], battles: [battle, battle] };
    await server.create({ match: "run", game: "relics", setup });
    const page = await open("#/play/run");
    const steps = [];
    await guide(page).waitFor();
    while (await guide(page).isVisible()) {
      steps.push(await guide(page).innerText());
      assert.doesNotMatch(await page.locator("main").innerText(), /rat_2/);
      await play(page, page.locator(".actions button").first());
    }
    assert.match(
      steps.join(),
      /has five.*Start the next.*Choose whom Ada attacks.*Rat 2's turn.*Pick a relic/s,
    );
    await shows(status(page), "Won");
  });

  test("constructs says to equip, what a skill does, and how to win", async (open) => {
    const profile = { duels_to_win: 1, turn_limit: 2 };
    await server.create({ match: "forge", game: "constructs", profile });
    await server.append("forge", 1, { action: payload({ ready: {} }) });
    const page = await open("#/play/forge?seat=0");
    await shows(guide(page), /first to win 1 duel wins.* Still without one: constructs 0, 1, 2/);
    const actions = page.locator(".actions button");
    await shows(actions.first(), "Ready for the duel");
    for (const construct of [0, 1, 2]) {
      const equip = actions.filter({ hasText: `Equip construct ${construct} with Attack` });
      await shows(equip, "80% of mean power");
      await play(page, equip);
    }
    await page.getByLabel("Find an action").fill("ready");
    await play(page, actions.first());
    await shows(guide(page), "Choose a skill for each construct");
    while (await guide(page).isVisible()) await play(page, actions.first());
    await shows(status(page), "Seat 0 won");
  });
});
