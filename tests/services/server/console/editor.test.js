import assert from "node:assert/strict";
import {
  answering,
  button,
  eventually,
  field,
  group,
  region,
  shows,
  square,
  suite,
} from "./browser.js";
import { payload } from "./server.js";

const CHESS = "#/profiles?game=chess";

const isOff = async (page, name) =>
  (await button(page, name).getAttribute("aria-disabled")) === "true";
const focused = (page) =>
  page.evaluate(() => document.activeElement.closest("[data-path]")?.dataset.path);

async function addRow(page, piece) {
  await button(page, "Add a row").click();
  const row = region(page, "By type").locator(".entry").last();
  await field(row, "Colour").selectOption("White");
  await field(row, "Piece").selectOption(piece);
  return group(page, `White ${piece.toLowerCase()}s`);
}

async function save(page, name) {
  await field(page, "Name").fill(name);
  await button(page, "Save to library").click();
  await shows(page.locator(".editor-top"), `Saved "${name}"`);
}

suite("the profile editor", {}, (server, test) => {
  const stored = async (name) =>
    JSON.parse((await server.call("LibraryService/GetProfile", { name })).profile.profile.json);

  test("undo and redo work by toolbar and by keys, and end at a save or a cancel", async (open) => {
    const page = await open(CHESS);
    const row = await addRow(page, "Knight");
    const hp = field(row, "HP bonus");
    await hp.pressSequentially("-10");
    await button(page, "Undo").click();
    await eventually(() => hp.inputValue(), "");
    await button(page, "Redo").click();
    await eventually(() => hp.inputValue(), "-10");
    for (const modifier of ["Control", "Meta"]) {
      await hp.press(`${modifier}+z`);
      await eventually(() => hp.inputValue(), "");
      await hp.press(`Shift+${modifier}+z`);
      await eventually(() => hp.inputValue(), "-10");
    }

    await save(page, "frail");
    assert.deepEqual([await isOff(page, "Undo"), await isOff(page, "Redo")], [true, true]);
    await hp.fill("2");
    await eventually(() => isOff(page, "Undo"), false);
    await answering(page, "accept", () => button(page, "Cancel").click());
    await eventually(() => hp.inputValue(), "-10");
    assert(await isOff(page, "Undo"));
  });

  test("undo goes back fifty steps and no further", async (open) => {
    const page = await open(CHESS);
    const preset = page.getByLabel("piece-hp");
    await preset.focus();
    for (let step = 0; step < 51; ++step) await page.keyboard.press("Space");
    for (let step = 0; step < 49; ++step) await page.keyboard.press("Control+z");
    assert(!(await isOff(page, "Undo")));
    await page.keyboard.press("Control+z");
    await eventually(() => isOff(page, "Undo"), true);
    assert(await preset.isChecked(), "the first of the 51 edits stays");
  });

  test("a pasted modifier replaces one of its kind, between squares and between rows", async (open) => {
    const page = await open(CHESS);
    await square(page, "a1").click();
    await field(group(page, "Square a1"), "HP bonus").fill("2");
    await button(group(page, "Square a1"), "Copy").click();
    await square(page, "h1").click();
    await field(group(page, "Square h1"), "HP bonus").fill("7");
    await field(group(page, "Square h1"), "Range bonus").fill("1");
    await button(group(page, "Square h1"), "Paste").click();
    await square(page, "h1").press("Control+c");
    await square(page, "d1").press("Control+v");

    const rooks = await addRow(page, "Rook");
    await button(rooks, "Step forward left").click();
    const bishops = await addRow(page, "Bishop");
    await button(bishops, "Step backward").click();
    await field(bishops, "HP bonus").fill("5");
    await button(rooks, "Copy").click();
    await button(bishops, "Paste").click();

    await save(page, "pasted");
    const { per_instance, per_type } = await stored("pasted");
    assert.deepEqual(
      per_instance.map(({ square, hp_bonus, range_bonus }) => [square, hp_bonus, range_bonus]),
      [
        ["a1", 2, undefined],
        ["h1", 2, 1],
        ["d1", 2, 1],
      ],
    );
    assert.deepEqual(
      [per_type[1].directions, per_type[1].hp_bonus],
      [["DIRECTION_DIAGONAL_FL"], 5],
    );
  });

  test("every problem is listed, an error blocks saving, and Fix mends it", async (open) => {
    const page = await open(CHESS);
    const kings = await addRow(page, "King");
    await field(kings, "Cannot be captured").check();
    await field(kings, "HP bonus").fill("99");
    await square(page, "e4").click();
    await field(group(page, "Square e4"), "HP bonus").fill("1");

    const problems = region(page, "Problems");
    await eventually(
      async () => (await problems.locator(".tag").allInnerTexts()).sort(),
      ["Error", "Error", "Warning"],
    );
    assert(await button(page, "Save to library").isDisabled());
    await problems.getByRole("button", { name: "Fix: clamp" }).click();
    await eventually(() => field(kings, "HP bonus").inputValue(), "10");
    await button(problems, "Fix: drop it").click();
    await eventually(() => problems.locator(".tag").allInnerTexts(), ["Warning"]);
    await save(page, "with a warning");
    await button(problems, "Fix: remove it").click();
    await shows(problems, "No problems");
  });

  test("a problem with no fix jumps to each of its entries", async (open) => {
    const page = await open(CHESS);
    const rooks = await addRow(page, "Rook");
    for (const step of await rooks.locator(".compass button").all()) await step.click();
    await square(page, "a1").click();
    for (const step of (await group(page, "Square a1").locator(".compass button").all()).slice(3))
      await step.click();
    await square(page, "h8").click();

    const problems = region(page, "Problems");
    await shows(problems, "13 values");
    assert.equal(await problems.getByRole("button", { name: "Fix" }).count(), 0);
    await button(problems, "Go to square a1").click();
    await group(page, "Square a1").waitFor();
    await eventually(() => focused(page), "per_instance[0]");
    await button(problems, "Go to White rooks").click();
    await eventually(() => focused(page), "per_type[0]");
  });

  test("the reserved capture flag is shown only while it is set", async (open) => {
    const per_instance = [{ square: "a1", capture_flags: ["CAPTURE_FLAG_EN_PASSANT"] }];
    await server.create({ match: "reserved", game: "chess", profile: { per_instance } });
    const page = await open("#/play/reserved?seat=0");
    await button(page, "Rules").click();
    await button(page, "Edit the profile").click();
    await square(page.locator(".editor"), "a1").click();
    await field(page, "En passant (reserved)").click();
    await field(page, "En passant (reserved)").waitFor({ state: "detached" });
  });

  test("a share link opens the same profile in another page", async (open) => {
    const page = await open(CHESS);
    await field(await addRow(page, "Queen"), "Resistance, 0–1").fill("0.5");
    await field(page, "Name").fill("Hard queen");
    await button(page, "Share").click();
    const link = await field(page, "Share link").inputValue();

    const other = await open(link);
    assert.equal(await field(group(other, "White queens"), "Resistance, 0–1").inputValue(), "0.5");
    assert.equal(await field(other, "Name").inputValue(), "Hard queen");
    await other.goto(link.slice(0, -6));
    await shows(other.getByRole("alert"), "link");
  });

  test("another game gets a form with the same validation", async (open) => {
    const page = await open("#/profiles?game=relics");
    const shield = field(group(page, "Safeguard prism"), "Shield percent");
    await shield.fill("-5");
    await button(page, "Go to Safeguard prism · shield percent").click();
    await eventually(() => focused(page), "safeguard_prism.shield_percent");
    assert(await button(page, "Save to library").isDisabled());
    await page.getByRole("button", { name: "Fix: clamp" }).click();
    await shows(region(page, "Problems"), "No problems");

    await shield.fill("37");
    await shows(region(page, "Catalogue"), "37%");
    await save(page, "thick prism");
    assert.equal((await stored("thick prism")).safeguard_prism.shield_percent, 37);
  });

  test("integers past 2^53 are shown, edited and saved exactly", async (open) => {
    const script = `return { name = "vault", seats = 1,
      profile = { gold = 9007199254740993, debt = -1 },
      init = function(_, ctx) return { gold = ctx.profile.gold } end,
      apply = function() end }`;
    server.run("rules", "add", server.write("vault.lua", script));
    const page = await open("#/profiles?game=vault");
    await eventually(() => field(page, "Gold").inputValue(), "9007199254740993");
    await field(page, "Debt").fill("-9223372036854775807");
    await save(page, "rich");
    const { profile } = await server.call("LibraryService/GetProfile", { name: "rich" });
    assert.equal(profile.profile.json, '{"debt":-9223372036854775807,"gold":9007199254740993}');

    await server.create({ match: "heist", game: "vault" });
    await shows(
      (await open("#/matches/heist?viewer=everything")).locator(".tree"),
      "9007199254740993",
    );
  });

  test("the library loads, and a full one keeps all that it has", async (open) => {
    const { profiles } = await server.call("LibraryService/ListProfiles");
    for (const { name } of profiles) await server.call("LibraryService/DeleteProfile", { name });
    for (let i = 1; i <= 20; ++i) {
      const profile = payload({ per_instance: [{ square: "b1", hp_bonus: i % 10 }] });
      await server.call("LibraryService/SaveProfile", { name: `p${i}`, game: "chess", profile });
    }

    const page = await open(CHESS);
    const oldest = page.getByRole("listitem", { name: "p1", exact: true });
    await button(oldest, "Star").click();
    await oldest.getByRole("button", { pressed: true }).waitFor();
    await button(page, "p7").click();
    await square(page, "b1").click();
    await eventually(() => field(page, "HP bonus").inputValue(), "7");
    await field(page, "Name").fill("one more");
    await button(page, "Save to library").click();
    await shows(page.locator(".editor-top"), "at most 20 profiles");

    await button(oldest, "Delete").click();
    await button(page.getByRole("dialog"), "Delete").click();
    await shows(region(page, "Library"), "19 of 20");

    await answering(page, "accept", () => page.goto(`${server.url}/#/play?game=chess`));
    await field(page, "Profile").selectOption("p3");
    await button(page, "Start the match").click();
    await shows(region(page, "Profile"), "The piece from b1: +3 HP");
  });
});
