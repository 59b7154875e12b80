import assert from "node:assert/strict";
import {
  button,
  dialog,
  eventually,
  field,
  fitsItsWidth,
  group,
  PHONE,
  region,
  shows,
  square,
  suite,
} from "./browser.js";

async function addRow(page, piece) {
  await button(page, "Add a row").click();
  await field(region(page, "By type").locator(".entry").last(), "Piece").selectOption(piece);
  return group(page, `White ${piece.toLowerCase()}s`);
}

async function save(page, name) {
  await field(page, "Name").fill(name);
  await button(page, "Save to library").click();
  await shows(page.locator(".editor-top"), `Saved "${name}"`);
}

async function move(page, from, to) {
  await shows(page.locator(".transport [role=status]"), /Your turn|to play/);
  const turn = await page.locator("output").innerText();
  await square(page, from).click();
  await square(page, to).click();
  await eventually(async () => (await page.locator("output").innerText()) !== turn, true);
}

const tinted = (page) =>
  page
    .locator(".stage .chess > .aura")
    .evaluateAll((all) => all.map((one) => one.ariaLabel.slice(0, 2)).join(" "));

suite("version 2 of chess", {}, (server, test) => {
  test("two profiles are built, stacked and swapped in, and the panel names each source", async (open) => {
    const priests = await open("#/profiles?game=chess");
    await field(await addRow(priests, "Bishop"), "Has an aura").check();
    await field(group(priests, "Aura"), "Radius").fill("2");
    await field(group(priests, "Aura"), "HP bonus").fill("1");
    await save(priests, "Priests");

    const scouts = await open("#/profiles?game=chess");
    await button(scouts, "Add a modifier").click();
    await field(await addRow(scouts, "Knight"), "custom-1").check();
    await field(scouts, "Modifier's name").fill("rally");
    const rally = group(scouts, "Modifier rally");
    await field(rally, "On").selectOption("Move");
    await field(rally, "Does").selectOption("Grant");
    await field(rally, "HP bonus").fill("3");
    await field(rally, "Cooldown, turns").fill("4");
    await save(scouts, "Scouts");
    await scouts.setViewportSize(PHONE);
    await fitsItsWidth(scouts);

    const page = await open("#/play?game=chess");
    await field(page, "Seconds added a move").fill("0");
    await button(page, "Start the match").click();
    await shows(page.getByRole("alert"), "A clock needs more than 0 minutes");
    await field(page, "Minutes a side").fill("30");
    await field(page, "You play").selectOption("Every seat, alone");
    await button(page, "Start the match").click();
    await move(page, "e2", "e4");
    await shows(page.getByRole("timer", { name: "White's time" }), "30:00");
    await shows(page.getByRole("timer", { name: "black", exact: true }), "29:");

    await button(page, "Rules").click();
    await button(page, "Edit the profile").click();
    const editor = dialog(page, "Edit the match's profile");
    for (const name of ["Priests", "Scouts"]) {
      await field(editor, "Stack a saved profile").selectOption(name);
      await region(editor, "Layers").getByRole("listitem", { name }).waitFor();
    }
    await square(editor, "g1").click();
    await field(group(editor, "Square g1"), "HP bonus").fill("2");
    await button(editor, "Save and propose").click();
    await shows(page.locator("main"), "It applies after the next action");
    await move(page, "e7", "e5");
    await move(page, "g1", "f3");

    const pinned = page.locator(".pinned");
    await shows(
      pinned,
      'Max HP 7 square g1: +2 · aura of the white bishop on f1 in layer "Priests": +1 · ' +
        'rally in layer "Scouts", 2 more turns: +3 · default: 1 (add)',
    );
    await shows(pinned, 'white knights in layer "Scouts": rally');
    await shows(pinned, "cooldown of rally: 3 more turns");
    assert.equal(await tinted(page), "");
    await square(page, "c1").click();
    await eventually(() => tinted(page), "a3 b3 c3 d3 e3 a2 b2 c2 d2 e2 a1 b1 d1 e1");
    await shows(pinned, "aura of +1 HP for allies within 2");
  });

  test("a problem in a layer opens that layer, and is fixed there", async (open) => {
    const page = await open("#/profiles?game=chess");
    await button(page, "Add a layer").click();
    await square(page, "c1").click();
    await field(page, "Has an aura").check();
    await field(group(page, "Aura"), "Range bonus").fill("1");
    await field(page, "Radius").fill("9");
    await square(page, "h8").click();
    await button(page, "Edit the profile's own entries").click();

    await button(page, "Go to Layer 1 · square c1 · aura · radius").click();
    await eventually(() => field(page, "Radius").inputValue(), "9");
    await button(page, "Fix: clamp it to 7").click();
    await eventually(() => field(page, "Radius").inputValue(), "7");
    await shows(region(page, "Problems"), "No problems");

    await button(page, "Add a modifier").click();
    await field(page, "Hit points").fill("-0.5");
    await shows(
      region(page, "Problems"),
      /-0.5 is outside the range 0.001 to \d+ .* custom-1 · heal /,
    );
  });
});
