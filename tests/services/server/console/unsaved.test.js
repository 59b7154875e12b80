// No work is lost without a word, and no page says what is not so.

import assert from "node:assert/strict";
import {
  answering,
  button,
  dialog,
  eventually,
  field,
  group,
  link,
  region,
  shows,
  suite,
} from "./browser.js";
import { ogre, opera, resign } from "./fixtures.js";
import { payload } from "./server.js";

const shield = (page) => field(group(page, "Safeguard prism"), "Shield percent");

suite("unsaved work", { prepare: opera }, (server, test) => {
  const save = (name, game) =>
    server.call("LibraryService/SaveProfile", { name, game, profile: payload({}), starred: true });

  test("a save asks before it replaces a namesake", async (open) => {
    await save("mine", "chess");
    const page = await open("#/profiles?game=relics");
    await field(page, "Name").fill("mine");
    await button(page, "Save to library").click();
    await shows(dialog(page, 'Replace "mine"?'), "starred profile of that name, for chess");
    await button(page, "Replace").click();
    await shows(page.locator(".editor-top"), 'Saved "mine"');
  });

  test("another game, a link and Escape each ask before they drop edits", async (open) => {
    const page = await open("#/profiles?game=relics");
    await shield(page).fill("21");
    await answering(page, "dismiss", () => field(page, "Game").selectOption("runes"));
    await eventually(() => field(page, "Game").inputValue(), "relics");
    assert.equal(await shield(page).inputValue(), "21");
    await answering(page, "accept", () => link(page, "Play").click());

    await page.getByRole("button", { name: /^relics/ }).click();
    await button(page, "Edit").click();
    await shield(page).fill("22");
    for (let press = 0; press < 2; ++press)
      await answering(page, "dismiss", () => page.keyboard.press("Escape"));
    assert.equal(await shield(page).inputValue(), "22");
  });

  test("a profile that is saved from the picker is the one that is played", async (open) => {
    await save("thick", "relics");
    const page = await open("#/play?game=relics");
    await field(page, "Profile").selectOption("thick");
    await eventually(() => button(page, "Start the match").isEnabled(), true);
    await button(page, "Edit").click();
    await shield(page).fill("40");
    await button(page, "Save to library").click();
    await button(page, "Replace").click();
    await shows(page.locator(".editor-top"), "Saved");
    await button(page, "Close").click();
    await button(page, "Start the match").click();
    await shows(region(page, "Profile"), "15 40");
  });

  test("a second proposal builds on the approved one, and its rejection is told", async (open) => {
    await server.create({ match: "twice", game: "chess", players: ["ann", "bo"] });
    await server.append("twice", 0, { propose: { profile: payload({ presets: ["piece-hp"] }) } });
    await server.append("twice", 1, { approve: { proposal: 1 } });
    const page = await open("#/play/twice?seat=0");
    await shows(region(page, "Timeline"), "ann proposes");
    await button(page, "Rules").click();
    await button(page, "Edit the profile").click();
    assert(await page.getByRole("checkbox", { name: "piece-hp" }).isChecked());
    await page.getByRole("checkbox", { name: "short-range" }).check();
    await button(page, "Save and propose").click();
    await region(page, "Proposed swap").waitFor();
    await server.append("twice", 1, { reject: { proposal: 2 } });
    await shows(page.locator("main"), "was rejected. The one approved before it still applies");
  });

  test("a repeated note is stored, and a verdict that comes second is not lost", async (open) => {
    server.run("dispute", "open", "opera", "T-1");
    const page = await open("#/audit/dispute?match=opera&ticket=T-1");
    for (const entries of [2, 3]) {
      await field(page, "New note").fill("Called, no answer.");
      await button(page, "Add the note").click();
      await eventually(() => page.locator(".history li").count(), entries);
    }
    await field(page, "Finding").selectOption({ index: 1 });
    await field(page, "Reasoning").fill("It was mate.");
    server.run("dispute", "resolve", "opera", "T-1", "--verdict", "upheld");
    await button(page, "Resolve, for good").click();
    await shows(page.locator("main"), "Upheld about");
    await button(page, "Add it as a note").click();
    await shows(page.locator(".history"), "It was mate.");
  });

  test("a complaint under a redacted ticket is stored or refused, never dropped", async (open) => {
    server.run("dispute", "open", "opera", "T-2", "--note", "Card 4242");
    server.run("dispute", "redact", "opera", "T-2", "1");
    const page = await open("#/audit/match?match=opera");
    await field(page, "Ticket").fill("T-2");
    await field(page, "Complaint").fill("My rook vanished.");
    await button(page, "Open the dispute").click();
    await shows(page.locator(".history, [role=alert]"), /My rook vanished|T-2/);
  });

  test("a preview takes a rollback, and keeps its patch and its report in step", async (open) => {
    await ogre(server, "patched", { safeguard_prism: { shield_percent: 20 } });
    await resign(server, "patched");
    const page = await open("#/telemetry/preview?game=relics");
    await field(page, "Patch").fill('{"crit_multiplier": 2}');
    await button(page, "Edit").click();
    await shield(page).fill("15");
    await button(page, "Use this profile").click();
    const patch = { safeguard_prism: { shield_percent: 15 }, crit_multiplier: 2 };
    assert.deepEqual(JSON.parse(await field(page, "Patch").inputValue()), patch);
    await button(page, "Preview").dblclick();
    await link(page, "patched, turn 5").click();
    await shows(page.locator("output"), "Turn 5");

    await page.goBack();
    assert.deepEqual(JSON.parse(await field(page, "Patch").inputValue()), patch);
    await field(page, "Only those whose result changes").check();
    await shows(region(page, "Matches that differ"), "No result is known to change");
    await field(page, "Patch").fill("{}");
    await shows(page.locator(".empty"), "Try a patch");
  });

  test("the evidence tells of dropped refusals, and reaches every desync", async (open) => {
    await server.create({ match: "noisy", game: "chess", players: ["ann", "bo"] });
    await server.move("noisy", "e4 e5");
    for (let i = 0; i < 53; ++i)
      await assert.rejects(server.act("noisy", 0, { move: `Qh${i + 9}` }));
    const reports = [1, 2].map((turn) => ({ turn, seat: 1, view: "{}" }));
    await server.call("DeterminismService/ReportViews", { match: "noisy", reports });
    const last = async () =>
      (await server.call("AuditService/ListAttempts", { match: "noisy" })).attempts?.at(-1)
        ?.ordinal;
    await eventually(last, "53");
    const page = await open("#/audit/match?match=noisy");
    await shows(region(page, "Refused attempts"), /ann \(White\).*Not listed: 3 earlier refusals/);
    await button(page, "Next desync").click();
    await shows(region(page, "Desync"), "At turn 2");
  });

  test("the editor opens on a bad setup, and words its problems as its fields do", async (open) => {
    const page = await open("#/play?game=chess");
    await field(page, "Layout").selectOption("Written as JSON");
    await field(page, "Setup").fill('{"fen":5}');
    await button(page, "Edit").click();
    await shows(region(page, "Problems"), "fen");

    const editor = await open("#/profiles?game=chess");
    await editor.getByLabel("a1, white rook").click();
    await field(editor, "Resistance, 0–1").fill("1.5");
    await shows(region(editor, "Problems"), /1.5 is outside the range 0 to 1 Go to square a1/);
  });
});
