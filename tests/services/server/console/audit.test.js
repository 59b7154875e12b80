import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { button, field, link, region, seriousFaults, shows, square, suite } from "./browser.js";
import { opera } from "./fixtures.js";
import { PROGRAM } from "./server.js";

suite("a server with keys", { keys: true, prepare: opera }, (server, test) => {
  async function signIn(open, role, address = "/") {
    const page = await open(address);
    await field(page, "Token").fill(server.token("--role", role, "--subject", `a-${role}`));
    await page.keyboard.press("Enter");
    await button(page, "Sign out").waitFor();
    return page;
  }
  const menu = (page) =>
    page.getByRole("navigation", { name: "Sections" }).getByRole("link").allInnerTexts();

  test("a bad token is refused, and a good one gets its role's pages", async (open) => {
    const stranger = await open("/");
    for (const [token, answer] of [
      ["not.a.token", "Sign in again"],
      ["töken →", "That is not a token"],
    ]) {
      await field(stranger, "Token").fill(token);
      await button(stranger, "Sign in").click();
      await shows(stranger.getByRole("alert"), answer);
    }
    assert.deepEqual(await seriousFaults(stranger), []);

    const analyst = await signIn(open, "analyst", "#/matches/opera?turn=3");
    await shows(analyst.locator("output"), "Turn 3 of 33");
    assert.deepEqual(await menu(analyst), ["Matches", "Challenges", "Profiles", "Telemetry"]);
    assert.doesNotMatch(await analyst.locator("main").innerText(), /Morphy/);
    await button(analyst, "Sign out").click();
    await field(analyst, "Token").waitFor();
  });

  test("a player's record leads to their matches and disputes", async (open) => {
    await server.create({ match: "late", game: "chess", players: ["<i>cy</i>", "di"] });
    await assert.rejects(server.move("late", "e5"));
    server.run("dispute", "open", "late", "T-9", "--note", "It ate my move.");
    const page = await signIn(open, "support", "#/audit/player");
    await field(page, "Player id").fill("<i>cy</i>");
    await button(page, "Look up").click();
    await shows(page.locator(".facts"), "Matches won 0 of 1 Refusals 1 Desyncs 0 Disputes 1");
    await shows(page.locator('td[data-name="Seat"]'), "White");
    await shows(region(page, "The last refusals"), "e5");
    await link(page, "Dispute T-9: open").click();
    await shows(page.locator("main"), "It ate my move.");
  });

  test("an invite link seats its guest, and leaves no token in the address", async (open) => {
    const profile = { presets: ["short-range"] };
    await server.create({ match: "invited", game: "chess", players: ["ann", "bo"], profile });
    const host = await signIn(open, "admin", "#/play/invited?seat=1");
    await button(host, "Invite").click();
    const guest = await open(await field(host, "Link for ann").inputValue());
    await shows(guest.locator(".who"), "ann · player");
    await shows(region(guest, "Profile"), "short-range");
    assert.doesNotMatch(guest.url(), /token/);
    assert.deepEqual(await menu(guest), ["Your match", "Profiles"]);

    await square(guest, "e2").click();
    await square(guest, "e4").click();
    await button(host, "Close").click();
    await shows(host.locator(".transport"), "Your turn");
    await square(host, "e7").click();
    await square(host, "e5").click();
    await guest.getByLabel("e5, black pawn").waitFor();
  });

  test("a match that was only partly compared says so", async (open) => {
    await server.create({ match: "quiet", game: "log-only", seats: 2 });
    for (const seat of [0, 1, 0]) await server.act("quiet", seat, { data: 1 });
    const reports = [
      { turn: 1, seat: 0, hash: "a" },
      { turn: 1, seat: 1, hash: "a" },
      { turn: 3, seat: 0, hash: "b" },
    ];
    await server.call("DeterminismService/ReportViews", { match: "quiet", reports });
    const page = await signIn(open, "support", "#/audit/match?match=quiet");
    await shows(
      region(page, "Desync").locator(".warn"),
      /at 1 of 3 turns.* after turn 1\. Not compared: 1 report/,
    );
  });

  test("support sees the evidence, and resolves a dispute", async (open) => {
    await server.create({ match: "quarrel", game: "chess", players: ["ann", "bo"] });
    await server.move("quarrel", "e4");
    await assert.rejects(server.act("quarrel", 1, { move: "Qh4" }));
    const view = JSON.stringify({ ...(await server.state("quarrel")).state, check: true });
    await server.call("DeterminismService/ReportViews", {
      match: "quarrel",
      reports: [{ turn: 1, seat: 1, view }],
    });

    const page = await signIn(open, "support", "#/matches/quarrel?turn=1");
    await shows(page.locator("output"), "Turn 1");
    await link(page.locator("main"), "Audit").click();
    await shows(region(page, "Verification"), "Verified 1 event in 1 match");
    await shows(
      region(page, "Desync"),
      /At turn 1, bo's client differs from the rules.* check true false/,
    );
    await shows(region(page, "Refused attempts"), /bo \(Black\) turn 1 \{"move":"Qh4"\}/);
    await shows(region(page, "Case file"), "Come back when");

    await field(page, "Ticket").fill("T-1 / a");
    await field(page, "Complaint").fill("My queen would not move.");
    await button(page, "Open the dispute").click();
    await field(page, "New note").fill("Card 4242");
    await button(page, "Add the note").click();
    await button(page.locator(".history li", { hasText: "4242" }), "Redact").click();
    await button(page, "Remove it").click();
    await shows(page.locator(".history"), "The text of entry 2 was removed");

    await field(page, "Finding").selectOption({ label: "Upheld: the complaint is right" });
    await field(page, "Reasoning").fill("The client showed a check.");
    await page.getByLabel("Void the match").check();
    await button(page, "Resolve, for good").click();
    await shows(page.locator(".history"), "Verdict a-support");

    const { dispute } = await server.call("AuditService/GetDispute", {
      match: "quarrel",
      ticket: "T-1 / a",
    });
    assert.deepEqual(
      [dispute.turn, dispute.verdict],
      [1, { finding: "FINDING_UPHELD", void_match: true }],
    );
    await link(page, "Disputes").click();
    await shows(region(page, "Disputes"), "My queen would not move. Upheld Match void");
  });

  test("the case file that is downloaded verifies, as does the store", async (open) => {
    const page = await signIn(open, "support", "#/audit/match?match=opera");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Download the case file").click(),
    ]);
    assert.equal(download.suggestedFilename(), "opera.case");
    await shows(region(page, "Case file"), "case verify opera.case --key studio.pem");
    const [pem] = await Promise.all([
      page.waitForEvent("download"),
      button(page, "Download the public key").click(),
    ]);
    const key = await pem.path();
    assert.match(
      String(execFileSync(PROGRAM, ["case", "verify", await download.path(), "--key", key])),
      /opera/,
    );

    await link(page, "Verify all").click();
    await button(page, "Verify").click();
    await shows(page.getByRole("status"), "Verified");
    await field(page, "Game").selectOption("runes");
    await button(page, "Verify").click();
    await shows(page.getByRole("status"), "nothing to check");
  });

  test("a refused upload is found by its player", async (open) => {
    const lines = [
      { game: "chess", match: "offline", players: ["cy", "di"] },
      { seat: 0, action: { move: "e4" } },
      { seat: 1, action: { move: "Qh4" } },
    ];
    const file = server.write("run.jsonl", lines.map((line) => JSON.stringify(line)).join("\n"));
    assert.throws(() => server.run("import", file), { status: 1 });

    const page = await signIn(open, "support", "#/audit/uploads?player=cy");
    await shows(region(page, "Refused uploads"), /offline \(chess\) 1 \{"move":"Qh4"\}/);
  });
});

async function loseThePlayers(server) {
  await opera(server);
  await server.stop();
  const key = `0x${Buffer.from("t\x02opera").toString("hex")}`;
  const database = `--db=${server.folder}/data/db`;
  execFileSync("ldb", [database, "--try_load_options=false", "--key_hex", "delete", key]);
  await server.start();
}

suite("a damaged store", { prepare: loseThePlayers }, (_, test) => {
  test("verification names the match that fails, and why", async (open) => {
    const page = await open("#/audit");
    await link(page, "Verify all").click();
    await button(page, "Verify").click();
    await shows(page.getByRole("status"), "1 match failed");
    await shows(page.getByRole("table"), /opera, turn 0 .*players/);
  });
});
