// What every page owes its reader, whatever it shows.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import {
  button,
  DESKTOP,
  eventually,
  fitsItsWidth,
  link,
  PHONE,
  region,
  seriousFaults,
  shows,
  suite,
} from "./browser.js";
import { dungeon, ogre, resign } from "./fixtures.js";
import { heard, payload, PROGRAM, stop } from "./server.js";

const MARKUP = `<img src=x class=planted><b class=planted>${"W".repeat(60)}</b>`;

const SCRIPT = `
local markup = [[${MARKUP}]]
return {
  name = "shout", summary = markup, seats = 1, profile = { [markup] = markup },
  init = function() return { [markup] = markup } end,
  view = function(state) return state end,
  legal_actions = function() return { { say = markup } } end,
  apply = function(state, seat, action, ctx)
    if action.say ~= markup then ctx.reject(markup) end
    ctx.emit { kind = "relic_effect", source = markup, target = markup, value = 1 }
  end,
}`;

suite("an empty or absent server", {}, (server, test) => {
  test("each dead end says what to do next", async (open) => {
    const page = await open("/");
    const ends = {
      "/": "scoresheet simulate",
      "/telemetry": "let bots play some",
      "/challenges": "scoresheet challenge create",
      "/audit": "find its match",
      "/audit/match": "Give its id",
      "/profiles": "Name the profile, and save it here",
      "/matches/m%zz": "Check the spelling",
      "/nowhere": "go to the start",
    };
    for (const [address, advice] of Object.entries(ends)) {
      await page.goto(`${server.url}/#${address}`);
      await shows(page.locator("main"), advice);
    }
  });

  test("a page says that it is loading, and recovers from a failure", async (open) => {
    const page = await open("#/audit");
    await region(page, "Disputes").waitFor();
    server.process.kill("SIGSTOP");
    try {
      await link(page, "Matches").click();
      await shows(page.getByRole("status"), "Loading matches");
    } finally {
      server.process.kill("SIGCONT");
    }
    await shows(page.locator("main"), "No matches yet");

    await server.stop();
    await button(page, "Search").click();
    await shows(page.getByRole("alert"), "Check that the server is running");
    await server.start();
    await shows(page.locator("main"), "No matches yet");
  });

  test("the demo serves the console on its matches, and leaves nothing behind", async (open) => {
    const before = readdirSync(server.folder);
    const demo = spawn(PROGRAM, ["demo", "--console"], {
      env: { ...process.env, TMPDIR: server.folder },
    });
    try {
      const [url] = await heard(demo.stdout, /The console is at (\S+) /);
      const page = await open(`${url}#/matches?player=Morphy`);
      await link(page, "opera-1858").click();
      await page.getByLabel("d8, white rook").waitFor();
    } finally {
      await stop(demo);
    }
    assert.equal(demo.exitCode, 0);
    assert.deepEqual(readdirSync(server.folder), before);
  });
});

async function prepare(server) {
  server.run("rules", "add", server.write("shout.lua", SCRIPT));
  const marked = { players: [MARKUP], labels: { [MARKUP]: MARKUP } };
  for (const match of ["loud", "done"]) {
    await server.create({ match, game: "shout", ...marked });
    await server.act(match, 0, { say: MARKUP });
  }
  await resign(server, "done");
  await assert.rejects(server.act("loud", 0, { say: "hush" }));
  await server.call("AuditService/OpenDispute", { match: "loud", ticket: MARKUP, note: MARKUP });
  await server.call("LibraryService/SaveProfile", {
    name: MARKUP,
    game: "chess",
    profile: payload({}),
  });
  await server.create({ match: "board", game: "chess", profile: { name: MARKUP }, ...marked });
  await server.create({ match: "forge", game: "constructs", ...marked });
  await dungeon(server, "crawl");
  await ogre(server);
  await dungeon(server, "shop", { runes: ["shield-bearer"] });
  await server.act("shop", 0, { reveal: { row: 0, col: 0 } });
  await server.append("board", 1, { propose: { profile: payload({ presets: ["piece-hp"] }) } });
  server.run("simulate", "relics", "--matches", "20", "--seed", "1");
  server.run("challenge", "create", "daily", "--game", "runes", "--score", "gold");
}

/** Each page, something that shows only once it has loaded, and the buttons that lead there. */
const PAGES = [
  ["/matches", "tbody", MARKUP],
  ["/matches/loud?viewer=everything", ".explanation", MARKUP],
  ["/matches/loud?viewer=everything", ".tree", MARKUP],
  ["/matches/board", ".chess-view", MARKUP],
  ["/matches/forge", ".teams", MARKUP],
  ["/matches/crawl", ".gauges", "Gold"],
  ["/matches/ogre", ".teams", "Ada"],
  ["/play", ".choices", MARKUP],
  ["/play/loud", ".actions", MARKUP],
  ["/play/forge", ".card", "Which seat"],
  ["/play/forge?seat=0", ".actions", "Ready"],
  ["/play/crawl", ".guide", "every tile"],
  ["/play/shop", ".shop", "more gold"],
  ["/play/ogre", ".guide", "Win every battle"],
  ["/challenges", "tbody", "daily"],
  ["/challenges/daily", ".empty", "No runs yet"],
  ["/telemetry?game=relics", ".facts", "Finished matches"],
  ["/telemetry?game=relics&source=safeguard_prism", ".facts", "Picking it"],
  ["/telemetry?game=relics&view=pairs", "main", "Safeguard Prism"],
  ["/telemetry?game=relics&view=compare", ".empty", "compared"],
  [`/audit/player?player=${encodeURIComponent(MARKUP)}`, ".facts", "Refusals"],
  ["/audit/uploads", ".empty", "Whose"],
  ["/audit/verify", ".card", "played again"],
  ["/play/board?seat=0", ".changes", MARKUP],
  ["/matches/board", "dialog", MARKUP, "Rules"],
  ["/play/board?seat=0&invite=1", "dialog", "Copy"],
  ["/telemetry/tables?game=relics", "main", "seats.csv", "Export"],
  [
    "/telemetry/preview?game=relics&patch={%22crit_multiplier%22:3}",
    ".facts",
    "Replayed",
    "Preview",
  ],
  ["/profiles?game=chess", ".library", MARKUP],
  ["/profiles?game=chess", ".problems", /./, "Add a layer", "Add a row", "Add a modifier"],
  ["/profiles?game=shout", ".leaves", /<img src=x/],
  ["/telemetry?game=shout", "tbody", /<img src=x/],
  ["/telemetry/preview?game=relics", ".empty", "Preview"],
  ["/audit", "tbody", MARKUP],
  ["/audit/match?match=loud", "[aria-label='Refused attempts']", MARKUP],
  [`/audit/dispute?match=loud&ticket=${encodeURIComponent(MARKUP)}`, ".history", MARKUP],
];

/** Saves the page at both widths, in the folder that SCREENSHOTS names. */
async function photograph(page, address) {
  for (const size of [DESKTOP, PHONE]) {
    await page.setViewportSize(size);
    await page.evaluate(() => window.scrollTo(0, 0));
    await page.waitForTimeout(200); // Charts follow the new width.
    const name = `${size.width}${address.replace(/\W+/g, "-").slice(0, 70)}.png`;
    await page.screenshot({ path: join(process.env.SCREENSHOTS, name), fullPage: true });
  }
}

suite("every page", { prepare }, (server, test) => {
  test("shows markup as text, fits a phone, and has no serious fault of accessibility", async (open) => {
    const page = await open("/", PHONE);
    const faults = [];
    page.on("dialog", (question) => question.accept());
    for (const [address, part, text, ...presses] of PAGES) {
      await page.goto(`${server.url}/#${address}`);
      for (const name of presses) await button(page, name).click();
      await shows(page.locator(part).first(), text);
      assert.equal(await page.locator(".planted").count(), 0, address);
      await fitsItsWidth(page);
      faults.push(...(await seriousFaults(page)));
      if (process.env.SCREENSHOTS) await photograph(page, [address, ...presses].join());
    }
    assert.deepEqual(faults, []);
  });

  test("is reached and worked by keyboard alone", async (open) => {
    const page = await open("/");
    const name = () => document.activeElement.ariaLabel ?? document.activeElement.textContent;
    const tabTo = async (wanted) => {
      for (let presses = 0; (await page.evaluate(name)) !== wanted; ++presses) {
        assert(presses < 80, `Tab never reaches ${wanted}`);
        await page.keyboard.press("Tab");
      }
    };
    await link(page, "ogre").waitFor();
    await tabTo("ogre");
    await page.keyboard.press("Enter");
    await shows(page.locator("output"), "Turn 5");
    await page.keyboard.press("ArrowLeft");
    await shows(page.locator("output"), "Turn 4");

    await tabTo("Rules");
    await page.keyboard.press("Enter");
    await shows(page.getByRole("dialog"), "Safeguard Prism");
    await page.keyboard.press("Escape");
    await eventually(() => page.evaluate(name), "Rules");
  });
});
