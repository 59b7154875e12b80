import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { button, eventually, field, group, link, region, shows, suite } from "./browser.js";
import { dungeon, ogre, resign } from "./fixtures.js";
import { ROOT } from "./server.js";

async function prepare(server) {
  for (const match of ["first", "second"]) {
    await ogre(server, match);
    await resign(server, match);
  }
}

/** Four days of solo runs. Oil and a torch together score 15 until the patch, and then 5. */
function season() {
  const gained = (source) => ({
    kind: "gained",
    source,
    details: { seat: 0, stage: 0, stacks: 1 },
  });
  const lines = Array.from({ length: 192 }, (_, run) => {
    const [patched, at] = [run >= 96, `2026-03-0${1 + Math.floor(run / 48)}T12:00:00Z`];
    const held = ["oil", "torch"].filter((_, place) => (run >> place) & 1);
    const luck = (run >> 2) & 1 ? 1 : -1;
    const score = (patched ? 8.75 : 11.25) + luck + (held.length < 2 ? 0 : patched ? 5 : 15);
    const labels = { "seat0.class": (run >> 3) & 1 ? "mage" : "<b>knight</b>" };
    return [
      {
        game: "arena",
        match: `m${run}`,
        labels,
        setup: { level: (run >> 4) & 1 },
        profile: { patched },
      },
      { action: { effects: held.map(gained) }, at },
      { sender: "REFEREE", end: { reason: "DECLARED", scores: [score] }, at },
    ];
  });
  return lines
    .flat()
    .map((line) => `${JSON.stringify(line)}\n`)
    .join("");
}

/** Clicks the middle of a chart that has one bar, once it is drawn. */
async function clickBar(card) {
  const chart = card.locator("canvas[width]");
  await chart.click({ position: { x: (await chart.boundingBox()).width * 0.7, y: 15 } });
}

suite("telemetry", { prepare }, (server, test) => {
  test("a chart is clicked through to its turn", async (open) => {
    const page = await open("#/telemetry");
    await shows(page.locator(".facts"), /Finished matches 2 .* Triggers 2/);
    await clickBar(region(page, "How often each acts"));
    await shows(page.locator(".headline"), "Safeguard Prism");

    // The Prism's shield is 15% of Ada's 1,000 HP.
    await clickBar(region(page, "What one trigger is worth"));
    const turns = page.getByRole("region", { name: "Each trigger of 150" });
    await eventually(
      () => turns.getByRole("link").allInnerTexts(),
      ["first, turn 5", "second, turn 5"],
    );
    await link(turns, "second, turn 5").click();
    await shows(page.locator("output"), "Turn 5 of 5");
    await shows(page.locator(".explanation .relic"), /Safeguard Prism.*150/);
  });

  test("a table's figures lead to their turns too", async (open) => {
    const page = await open("#/telemetry?game=relics");
    await page.locator('td[data-name="Held in"] a').press("Enter");
    await link(page, "first, turn 0").waitFor();

    await field(page, "Origin").selectOption("Imported");
    await shows(page.locator(".empty"), "Widen the choice");
    await field(page, "Game").selectOption("runes");
    await shows(page.locator(".empty"), "scoresheet simulate runes");
  });

  test("a patch made in the editor is previewed", async (open) => {
    const page = await open("#/telemetry/preview?game=relics");
    await button(page, "Preview").click();
    await shows(page.locator(".empty"), "changes no match");

    await button(page, "Edit").click();
    await field(group(page, "Safeguard prism"), "Shield percent").fill("20");
    await button(page, "Use this profile").click();
    assert.deepEqual(JSON.parse(await field(page, "Patch").inputValue()), {
      safeguard_prism: { shield_percent: 20 },
    });
    await button(page, "Preview").click();
    await shows(page.locator(".facts"), "Replayed 2 Play out differently 2");
    await shows(region(page, "What moves"), "300 → 400");
    await shows(region(page, "Matches that differ"), "first, turn 5 party[0].shield 150 → 200");
  });

  test("bots' figures are apart from people's, unless they are blended", async (open) => {
    await dungeon(server, "open");
    await dungeon(server, "played");
    await server.act("played", 0, { flag: { row: 2, col: 3 } });
    await resign(server, "played");
    server.run("simulate", "runes", "--matches", "3", "--seed", "1");
    const page = await open("#/telemetry?game=runes");
    await shows(region(page, "Played by bots"), /Finished matches 3/);
    await shows(region(page, "Played by people"), /Left out: 1 match still open.* matches 1/);

    await link(page, "Played by bots").click();
    await region(page, "Played by people").waitFor({ state: "detached" });
    await link(page, "← Every version, profile and player").click();
    await page.getByLabel("Blend versions").check();
    await shows(page.locator(".notice.warn"), "These figures blend bots with people.");
    await shows(page.locator(".facts"), /Finished matches 4/);
  });

  test("a pair, a segment and a patch each lead to their seats", async (open) => {
    server.run("rules", "add", "--log-only", "arena");
    server.run("import", server.write("season.jsonl", season()));
    const page = await open("#/telemetry?game=arena&merge=1");
    await field(page, "Where").fill("half typed");
    await field(page, "Metric").selectOption("Score");
    await link(page, "Pairs").and(page.locator('[href*="metric=score"]')).waitFor();
    assert.equal(await field(page, "Where").inputValue(), "half typed");
    await link(page, "Pairs").click();
    await shows(
      page.getByRole("table", { name: "Pairs" }),
      /Oil \+ Torch 20 of 48 .* \+10 \(.* Stronger together/i,
    );
    await page.getByText("not applied").waitFor();
    await page.locator('td[data-name="Mean score with both"] a').click();
    await link(page, "m3, turn 1").waitFor();

    await link(page, "Figures").click();
    await field(page, "Segment by").fill("seat.class");
    await field(page, "Where").fill("setup.level=..0");
    await button(page, "Apply").click();
    await shows(region(page, "Segments"), /seat.class=<b>knight<\/b> 48 .* seat.class=mage 48/);
    assert.equal(await page.getByText("not applied").count(), 0);
    await field(page, "Where").fill("setup.level<>0");
    await button(page, "Apply").click();
    await shows(page.getByRole("alert"), "Expected a condition such as");

    const patch = await open("#/telemetry?game=arena&metric=score&view=compare");
    await shows(patch.getByRole("table", { name: "Patches" }), /Profile \w{8} 2026-03-03/);
    await link(patch, "with the one before").click();
    await shows(patch.locator(".facts"), /Matches 96 → 96 .* Change -5 \(/);
    await patch.locator(".facts a").last().click();
    await link(patch, "m96, turn 1").waitFor();
    await patch.goBack();
    await field(patch, "After").fill(await field(patch, "Before").inputValue());
    await button(patch, "Apply").click();
    await shows(patch.getByRole("alert"), /^A match could be on both sides/);
  });

  test("a game's tables download as the command writes them", async (open) => {
    const page = await open("#/telemetry/tables?game=relics");
    await button(page, "Export").click();
    await shows(page.getByRole("status"), "2 matches.");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "effects.csv").click(),
    ]);
    server.run("export", "--tables", server.folder, "--game", "relics");
    const written = readFileSync(join(server.folder, "effects.csv"), "utf8");
    assert.match(written, /"second",5,5,0,"relic_effect","safeguard_prism","ada",150\.0/);
    assert.equal(readFileSync(await download.path(), "utf8"), written);
  });

  test("a patched source is apart, and not under the default's text", async (open) => {
    await ogre(server, "patched", { safeguard_prism: { shield_percent: 20 } });
    await resign(server, "patched");
    const page = await open("#/telemetry?game=relics&source=safeguard_prism");
    await shows(region(page, "The default profile"), /15%.* Triggers 2 Median value 150/);
    const patched = page.getByRole("region", { name: /^Profile / });
    await shows(patched, "Triggers 1 Median value 200");
    assert.doesNotMatch(await patched.innerText(), /15%/);
  });

  test("another version of a script is previewed", async (open) => {
    const nim = join(ROOT, "examples/lua/nim.lua");
    server.run("rules", "add", nim);
    server.run("simulate", "nim", "--matches", "3", "--seed", "1");
    const page = await open("#/telemetry/preview?game=nim");
    const larger = readFileSync(nim, "utf8").replace("10 + ctx.random", "30 + ctx.random");
    await field(page, "Another version of the script").fill(larger);
    await button(page, "Preview").click();
    await shows(page.locator(".facts"), "Replayed 3 Play out differently 3");
    await shows(region(page, "Matches that differ"), /turn 0 pile 1\d → 3\d/);
  });
});
