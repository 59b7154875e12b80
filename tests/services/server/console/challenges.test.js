// A challenge's board, the way from it to a replay, and a link to that.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import {
  button,
  eventually,
  field,
  fitsItsWidth,
  link,
  PHONE,
  seriousFaults,
  shows,
  suite,
} from "./browser.js";

const SCRIPT = `return {
  name = "say", seats = 1, init = function() return {} end,
  view = function(state) return state end,
  apply = function(state, seat, action, ctx)
    state.said = "worth " .. action.say
    ctx.finish { scores = { action.say } }
  end,
}`;
const MARKUP = "<b class=planted>bold</b>";

function prepare(server) {
  server.run("rules", "add", server.write("say.lua", SCRIPT), "--no-check");
  const runs = Array.from({ length: 60 }, (_, i) => [`p${i}`, i]).concat([[MARKUP, 59]]);
  const lines = runs.flatMap(([player, say]) => [
    { game: "say", players: [player] },
    { action: { say } },
  ]);
  const file = server.write("runs.jsonl", lines.map((line) => JSON.stringify(line)).join("\n"));
  for (const id of ["daily", "past"]) {
    server.run("challenge", "create", id, "--game", "say");
    server.run("import", file, "--challenge", id);
  }
  server.run("challenge", "close", "past");
}

const row = (page, text) => page.getByRole("row").filter({ hasText: text });

suite("a challenge", { keys: true, prepare }, (server, test) => {
  const player = (challenge) =>
    server.token("--role", "player", "--challenge", challenge, "--subject", "p3");

  test("leads staff from a place on its board to that run's replay", async (open) => {
    const page = await open(`#/challenges?token=${server.admin}`, PHONE);
    await link(page, "daily").click();
    await shows(page.locator(".about"), "61 players");
    await shows(row(page, "bold"), MARKUP);
    assert.equal(await page.locator(".planted").count(), 0);
    await fitsItsWidth(page);
    assert.deepEqual(await seriousFaults(page), []);
    await link(row(page, "bold"), "Same as an earlier run").waitFor();

    await button(page, "Lower").click();
    await link(row(page, "p7"), "Replay").click();
    await shows(page.locator(".tree").first(), "worth 7");
    await link(page, "Leaderboard").click();
    await field(page, "Player").fill("p2");
    await button(page, "Find").click();
    await link(page.locator("mark"), "p2").click();
    await eventually(() => page.url(), /matches\?player=p2$/);
  });

  test("shows an analyst its terms, and why there is no board", async (open) => {
    const page = await open(`#/challenges/daily?token=${server.token("--role", "analyst")}`);
    await shows(page.locator("main"), /daily .* highest score first .* not for your role/);
  });

  test("says where its board ends", async (open) => {
    const page = await open(`#/challenges/daily?after=500&token=${server.admin}`);
    await shows(page.locator(".empty"), "The board ends at place 61.");
  });

  test("lets a player replay only their own run while it is open", async (open) => {
    const page = await open(`#/?token=${player("daily")}`);
    await button(page, "Find").click();
    await shows(page.locator("mark"), "p3");
    assert.equal(await link(page, "Replay").count(), 1);
    await link(page, "Replay").click();
    await shows(page.locator(".tree").first(), "worth 3");
    await button(page, "Share").click();
    await shows(page.getByRole("alert"), "which is still open");
  });

  test("gives a player a link that anyone may open, once it has closed", async (open) => {
    const page = await open(`#/challenges/past?around=p3&token=${player("past")}`);
    await link(page.getByRole("row").filter({ has: page.locator("mark") }), "Replay").click();
    await button(page, "Share").click();
    const stranger = await open(await field(page, "Link to this replay").inputValue());
    await shows(stranger.locator(".tree").first(), "worth 3");
    assert.equal(await button(stranger, "Share").count(), 0);
  });

  test("tells whoever opens an expired link so, and asks for no token", async (open) => {
    const token = server.token("--role", "spectator", "--match", "m", "--ttl", "1s");
    const { exp } = JSON.parse(Buffer.from(token.split(".")[1], "base64url"));
    await eventually(() => Date.now() > exp * 1000, true);
    const page = await open(`#/matches/m?token=${token}`);
    await shows(page.locator("main"), "This link has expired");
    assert.equal(await field(page, "Token").count(), 0);
    await button(page, "Sign in").click();
    await field(page, "Token").waitFor();
  });
});
