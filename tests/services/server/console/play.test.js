import assert from "node:assert/strict";
import {
  button,
  dialog,
  eventually,
  field,
  group,
  region,
  shows,
  square,
  suite,
} from "./browser.js";
import { dungeon, opera } from "./fixtures.js";
import { payload } from "./server.js";

const idOf = (page) => /#\/play\/([^?]+)/.exec(page.url())[1];
const dotted = (page) =>
  page
    .locator(".stage .chess > :has(.dot)")
    .evaluateAll((all) => all.map((one) => one.ariaLabel.slice(0, 2)));

async function move(page, from, to) {
  await shows(page.locator(".transport [role=status]"), /Your turn|to play/);
  const turn = await page.locator("output").innerText();
  await square(page, from).click();
  await square(page, to).click();
  await eventually(async () => (await page.locator("output").innerText()) !== turn, true);
}

async function editRules(page) {
  await button(page, "Rules").click();
  await button(page, "Edit the profile").click();
  return dialog(page, "Edit the match's profile");
}

suite("playing", { prepare: opera }, (server, test) => {
  test("a swap proposed in one page is approved in another", async (open) => {
    const white = await open("#/play?game=chess");
    await field(white, "White's player").fill("ann");
    await button(white, "Start the match").click();
    const black = await open(await field(white, "Link for Black").inputValue());
    await button(white, "Close").click();
    await move(white, "e2", "e4");

    const editor = await editRules(white);
    await square(editor, "g1").click();
    await field(editor, "HP bonus").fill("3");
    await button(editor, "Save and propose").click();
    await shows(region(white, "Proposed swap"), "Waiting for Black");

    const proposal = region(black, "Proposed swap");
    await shows(proposal, "ann proposes a new profile The piece from g1: +3 HP");
    const left = async () => Number(await proposal.getByRole("timer").innerText());
    const first = await left();
    assert(first > 30 && first <= 60, `${first} seconds left`);
    await eventually(async () => (await left()) < first, true);
    await button(proposal, "Approve").click();

    await shows(white.locator("main"), "It applies after the next action");
    assert.deepEqual(await dotted(white), []);
    await move(black, "e7", "e5");
    await eventually(() => dotted(white), ["g1"]);
    await move(white, "g1", "f3");
    await eventually(() => dotted(black), ["f3"]);
  });

  test("a rejected swap changes nothing, and a draw needs both seats", async (open) => {
    await server.create({ match: "no", game: "chess" });
    await server.append("no", 0, { propose: { profile: payload({ presets: ["piece-hp"] }) } });
    const black = await open("#/play/no?seat=1");
    await button(black, "Reject").click();
    await shows(black.locator("main"), "was rejected, so nothing changes");
    await server.move("no", "e4");
    assert.deepEqual((await server.state("no")).profile.presets, []);

    await server.append("no", 0, { end: { reason: "END_REASON_AGREED" } });
    await button(black, "Accept the draw").click();
    await shows(black.locator(".transport"), "No winner (agreement)");
  });

  test("a modified piece has a dot, a tooltip and a breakdown that stays pinned", async (open) => {
    const profile = {
      presets: ["piece-hp"],
      per_type: [{ color: "WHITE", piece: "KNIGHT", hp_bonus: 3 }],
      per_instance: [{ square: "g1", hp_bonus: 1 }],
    };
    await server.create({ match: "dots", game: "chess", profile });
    await server.move("dots", "Nf3 e5");
    const page = await open("#/matches/dots?turn=0");
    await eventually(() => dotted(page), ["b1", "g1"]);

    const knight = square(page, "g1");
    const dot = knight.locator(".dot");
    assert.equal(
      await dot.evaluate((one) => getComputedStyle(one).backgroundColor),
      "rgb(255, 0, 255)",
    );
    const [inner, outer] = [await dot.boundingBox(), await knight.boundingBox()];
    assert(
      inner.x > outer.x + outer.width * 0.6 &&
        inner.y + inner.height < outer.y + outer.height * 0.4,
    );

    assert.equal(await page.getByRole("tooltip").count(), 0);
    await knight.hover();
    await shows(page.getByRole("tooltip"), /\+1 HP \+3 HP|\+3 HP \+1 HP/);

    await knight.click();
    const pinned = page.locator(".pinned");
    await shows(pinned, "Max HP 6 square g1: +1 · white knights: +3 · preset piece-hp: 2 (add)");
    await page.keyboard.press("ArrowRight");
    await shows(pinned, "White knight on f3");
    assert.deepEqual(await dotted(page), ["f3", "b1"]);

    await square(page, "e7").click();
    await shows(pinned, "Black pawn on e7");
    await button(page, "Unpin").click();
    await pinned.waitFor({ state: "detached" });
  });

  test("a new match takes a layout and a profile, and promotes by keyboard", async (open) => {
    const page = await open("#/play?game=chess");
    await field(page, "Layout").selectOption("Written as JSON");
    await field(page, "Setup").fill('{"fen": "4k3/P7/8/8/8/8/8/4K3 w - -"}');
    await button(page, "Edit").click();
    await page.getByRole("dialog").getByLabel("a7, white pawn").click();
    await field(page, "Resistance, 0–1").fill("0.5");
    await button(page, "Use this profile").click();
    await field(page, "You play").selectOption("Every seat, alone");
    await button(page, "Start the match").click();
    await shows(region(page, "Profile"), "The piece from a7: resistance 0.5");

    await square(page, "a8").focus();
    for (const key of ["ArrowDown", "Enter", "ArrowUp", "Enter"]) await page.keyboard.press(key);
    await button(page, "Knight").press("Enter");
    await page.getByLabel("a8, white knight").waitFor();
    await page.getByRole("button", { name: "Claim a draw by insufficient material" }).click();
    await shows(page.locator(".transport"), "No winner (insufficient material)");
  });

  test("runes is played by clicking, shop and all", async (open) => {
    await dungeon(server, "crawl", { gold: 500 });
    const page = await open("#/play/crawl");
    await button(page, "Row 2, column 3: closed").click({ button: "right" });
    await button(page, "Row 2, column 3: flagged").waitFor();
    await button(page, "Row 0, column 0: closed").click();
    await button(group(page, "Shield"), "Buy").click();
    await shows(page.locator(".gauges"), "Shields 1");
    await button(page, "Go down to the next floor").click();
    await shows(page.locator(".gauges"), "Floor 2");
  });

  test("other games are played from their legal actions, and a refusal says why", async (open) => {
    const page = await open("#/play?game=relics");
    await button(page, "Start the match").click();
    await page.locator(".actions button").first().click();
    await shows(page.locator(".headline"), "Battle 1");

    await page.getByText("Write an action as JSON").click();
    await field(page, "Action").fill('{"step": {"target": "nobody"}}');
    await button(page, "Send").click();
    await shows(page.getByRole("alert"), "nobody");
    assert.equal((await server.state(idOf(page))).turn, 1);
  });

  test("a fork plays on from a turn, and leaves its parent alone", async (open) => {
    const page = await open("/");
    await page.route(/ExplainTurn/, () => {}, { times: 1 }); // The turn is not drawn yet.
    await page.goto(`${server.url}/#/matches/opera?turn=2`);
    await shows(page.locator("output"), "Turn 2 of 33");
    await button(page, "Fork here").click();
    await page.getByRole("button", { name: "White" }).click();
    await shows(page.locator(".page-head"), "From turn 2 of opera");
    await move(page, "f2", "f4");
    assert.equal((await server.state(idOf(page))).state.last_move, "f2f4");
    assert.equal((await server.state("opera", 3)).state.last_move, "g1f3");
  });
});
