// The TypeScript client's own behaviour. tests/e2e/test_clients.py has what all clients share.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { eventually } from "../../services/server/console/browser.js";
import { PROGRAM, ROOT, Server } from "../../services/server/console/server.js";

const built = (file) => import(join(PROGRAM, "../../tools/sdk/npm/dist", file));
const { Client, Code, EndReason, pack, parseJson, viewHash } = await built("client/index.js");
const { loadRules, predict, Run } = await built("rules/index.js");
const { DeterminismService } = await built("proto/v1/determinism_service_pb.js");

const ADD = { add: 1 };

class MemoryStorage extends Map {
  getItem = (key) => this.get(key) ?? null;
  setItem = (key, value) => this.set(key, value);
  removeItem = (key) => this.delete(key);
}

/** A `fetch` that can lose requests, or only their replies. */
function network() {
  const link = {
    loses: "",
    lost: 0,
    async fetch(...request) {
      const response = link.loses === "requests" ? undefined : await fetch(...request);
      if (!link.loses) return response;
      link.lost++;
      throw new TypeError("fetch failed");
    },
  };
  return link;
}

async function collectGarbage() {
  setFlagsFromString("--expose-gc");
  for (let round = 0; round < 2; round++) {
    await setTimeout(50);
    runInNewContext("gc")();
  }
}

describe("the client", () => {
  const server = new Server({ keys: true });
  const connect = (options) =>
    new Client({ url: server.url, token: server.admin, onOutage() {}, ...options });
  const counter = async () => (await client.create({ game: "counter" })).match;
  const total = async (match) => (await client.state(match)).view.total;
  const next = async (updates) => (await updates.next()).value;
  let client;

  before(async () => {
    await server.start();
    server.run("rules", "add", join(ROOT, "tests/tools/sdk/counter.lua"), "--no-check");
    client = connect();
  });
  after(() => {
    client.close();
    return server.remove();
  });

  it("gives the documented hashes", () => {
    const page = readFileSync(join(ROOT, "docs/reference/reports.md"), "utf8");
    const vectors = [...page.matchAll(/^view +(.*)\ncanonical .*\nhash +(\w+)/gm)];
    assert.equal(vectors.length, 7);
    for (const [, view, hash] of vectors) assert.equal(viewHash(parseJson(view)), hash);
  });

  it("rounds no integer, and only a wrong view is a desync", async () => {
    const match = await counter();
    const big = 2n ** 53n + 1n;
    await (await client.join(match, 0)).act({ add: big }, { view: { total: big, seat: 0 } });
    await (await client.join(match, 1)).report(1, { total: 2 ** 53, seat: 1 });
    assert.equal(await total(match), big);
    const request = { match, viewer: { role: { case: "auditor", value: {} } } };
    const { compared, desyncs } = await client.call(DeterminismService.method.findDesync, request);
    assert.deepEqual([Number(compared), desyncs.map(({ seat }) => seat)], [2, [1]]);
    assert.deepEqual(parseJson('["\\"9007199254740993", 0.9007199254740993]'), [
      '"9007199254740993',
      0.9007199254740993,
    ]);
  });

  it("keeps every digit of an integer past 2^53, in both directions", async () => {
    for (const [add, exact] of [
      [1000000000000000100n, 1000000000000000100n],
      [2 ** 60, 1152921504606846976n],
    ]) {
      const seat = await client.join(await counter(), 0);
      await seat.act({ add });
      const { view } = await seat.state();
      assert.equal(view.total, exact);
      await seat.report(1, view);
      const request = { match: seat.match, viewer: { role: { case: "auditor", value: {} } } };
      const found = await client.call(DeterminismService.method.findDesync, request);
      assert.deepEqual([Number(found.compared), found.desyncs], [1, []]);
    }
  });

  it("hashes a script's large number as the server does, and predicts from it", async () => {
    const idle = `export default { name: "idle", seats: 1, init: () => ({ gold: 2 ** 60 }),
      apply(state) { state.gold *= 2; }, view: (state) => state };`;
    server.run("rules", "add", server.write("idle.js", idle), "--no-check");
    const seat = await client.join((await client.create({ game: "idle" })).match, 0);
    const { state } = predict((await loadRules(idle)).rules, (await seat.state()).view, 0, {});
    await seat.act({}, { view: state });
    const request = { match: seat.match, viewer: { role: { case: "auditor", value: {} } } };
    const found = await client.call(DeterminismService.method.findDesync, request);
    assert.deepEqual([state.gold, Number(found.compared), found.desyncs], [2 ** 61, 1, []]);
  });

  it("plays a built-in game with plain objects", async () => {
    const { match, players } = await client.create({ game: "chess", players: ["ann", "bo"] });
    assert.deepEqual(players, ["ann", "bo"]);
    const [white, black] = await Promise.all([0, 1].map((seat) => client.join(match, seat)));
    assert.equal((await white.state({ legalActions: true })).legalActions.length, 20);
    await white.act({ move: "e4" });
    assert.match((await black.state()).view.fen, /\/4P3\//);
    await black.propose({});
    await white.send({ body: { case: "approve", value: { proposal: 1 } } });
    assert((await client.state(match)).swapPending);
    await white.offerDraw();
    await black.offerDraw();
    assert.equal((await client.match(match)).outcome.reason, EndReason.AGREED);
  });

  it("gathers legal actions from several replies", async () => {
    const wide = `return { name = "wide", seats = 8, init = function() return {} end,
      apply = function() end, legal_actions = function()
        local all, filler = {}, string.rep("x", 900)
        for i = 1, 500 do all[i] = { i = i, filler = filler } end
        return all
      end }`;
    server.run("rules", "add", server.write("wide.lua", wide), "--no-check");
    const { match } = await client.create({ game: "wide" });
    const { legalActions } = await client.state(match, { viewer: "auditor", legalActions: true });
    assert.deepEqual(
      legalActions.map(({ seat, action }) => 500 * seat + action.i),
      Array.from({ length: 4000 }, (_, i) => i + 1),
    );
  });

  it("reads as a spectator unless it is told otherwise", async () => {
    const match = await counter();
    assert.deepEqual((await client.state(match)).view, { total: 0 });
    assert.deepEqual((await client.state(match, { viewer: 1 })).view, { total: 0, seat: 1 });
  });

  it("refuses at once what it cannot send, and uses no number for it", async () => {
    const seat = await client.join(await counter(), 0);
    await assert.rejects(seat.act({ add: [NaN] }), /action\.add\[0\] is not JSON: NaN/);
    await assert.rejects(seat.act({ add: new Map() }), /is not JSON: Map/);
    await assert.rejects(seat.act(ADD, { expectedEvents: -1 }), /expected_events/);
    await assert.rejects(client.state(seat.match, { turn: 0.5 }), /turn/);
    assert.equal((await seat.act(ADD)).events, 1);
    assert.throws(() => connect({ url: "127.0.0.1:7421" }), /is not a URL/);
    assert.throws(() => connect({ url: "http://scores.invalid" }), /unencrypted/);
  });

  it("names an argument that is missing, misspelt or of the wrong kind", async () => {
    const match = await counter();
    const [seat, referee] = [await client.join(match, 0), await client.referee(match)];
    for (const bad of [undefined, null, "0", -1, 0.5]) {
      await assert.rejects(client.join(match, bad), /seat must be a whole number/);
      await assert.rejects(referee.act(bad, ADD), /seat must be a whole number/);
    }
    for (const [call, message] of [
      [() => client.state(match, { viewer: "0" }), /a viewer is .* not "0"/],
      [() => client.state(match, { trun: 0 }), /no option trun/],
      [() => client.create({ game: "counter", setpu: {} }), /no field setpu/],
      [() => client.create({ game: "counter", players: "ab" }), /players must be an array/],
      [() => client.issueToken(match, { seats: 0 }), /no field seats/],
      [() => client.feed({ games: "counter" }).next(), /games must be an array/],
      [() => client.feed({ fromNow: true }).next(), /no option fromNow/],
      [() => seat.act(ADD, { expectEvents: 5 }), /no option expectEvents/],
      [() => referee.end({ reason: "DECLARED", winner: [0] }), /no field winner/],
    ]) {
      await assert.rejects(Promise.race([call(), setTimeout(10_000, "", { ref: false })]), message);
    }
    assert.equal((await seat.act(ADD)).events, 1);
  });

  it("drops the moves that were queued behind a refused one", async () => {
    const seat = await client.join(await counter(), 0);
    const answers = await Promise.allSettled([1, 0, 5].map((add) => seat.act({ add })));
    assert.deepEqual(
      answers.map(({ value, reason }) => value?.events ?? reason.reason ?? reason.code),
      [1, "ILLEGAL_EVENT", Code.Aborted],
    );
    await seat.act(ADD);
    assert.equal(await total(seat.match), 2);
  });

  it("does not take another writer's equal move for its own", async () => {
    const match = await counter();
    const [first, second] = [await client.join(match, 0), await client.join(match, 0)];
    await first.act(ADD);
    await assert.rejects(second.act(ADD), { reason: "NUMBER_CONFLICT" });
    assert.equal((await second.act(ADD)).events, 2);
    for await (const { events } of first.watch({ fromStart: true })) if (events === 2) break;
    assert.equal((await first.act(ADD)).events, 3);
  });

  it("stores one of two writers' equal moves from an outage, and tells the other", async () => {
    const [match, away] = [await counter(), new Set()];
    const tabs = [0, 1].map((tab) => connect({ onOutage: () => away.add(tab) }));
    const seats = await Promise.all(tabs.map((tab) => tab.join(match, 0)));
    await server.stop();
    await assert.rejects(connect({ patienceMs: 300 }).match(match)); // Uses up the dead sockets.
    const moves = Promise.allSettled(seats.map((seat) => seat.act(ADD)));
    await eventually(() => away.size, 2);
    await server.start();
    const answers = (await moves).map(({ value, reason }) => value?.events ?? reason.reason);
    assert.deepEqual(answers.sort(), [1, "NUMBER_CONFLICT"]);
  });

  it("goes on from the numbers in a state that it has read", async () => {
    const match = await counter();
    const [first, second] = [await client.join(match, 0), await client.join(match, 0)];
    await second.act(ADD);
    await next(first.watch());
    assert.equal((await first.act(ADD)).events, 2);
    await second.state();
    assert.equal((await second.act(ADD)).events, 3);
  });

  /** Leaves two moves unanswered in the storage that it returns, as a page that is closed would. */
  async function abandon(match, loses) {
    const [storage, link] = [new MemoryStorage(), network()];
    const page = connect({ storage, fetch: link.fetch });
    const seat = await page.join(match, 0);
    link.loses = loses;
    const moves = [seat.act(ADD), seat.act(ADD)];
    await eventually(() => link.lost > 0, true);
    page.close();
    await Promise.all(moves.map((move) => assert.rejects(move, { code: Code.Canceled })));
    return storage;
  }

  for (const loses of ["requests", "replies"]) {
    it(`stores unsent moves once after a reload, when ${loses} were lost`, async () => {
      const match = await counter();
      const storage = await abandon(match, loses);
      const seat = await connect({ storage }).join(match, 0);
      assert.deepEqual([await total(match), seat.dropped, storage.size], [2, undefined, 0]);
      assert.equal((await seat.act(ADD)).events, 3);
    });
  }

  it("says why moves from before a reload were dropped", async () => {
    const match = await counter();
    const storage = await abandon(match, "requests");
    await (await client.join(match, 1)).resign();
    const seat = await connect({ storage }).join(match, 0);
    assert.deepEqual([seat.dropped.reason, storage.size], ["MATCH_FINISHED", 0]);
  });

  it("keeps a move whose token is refused, and takes no other until it is flushed", async () => {
    const match = await counter();
    let token = server.admin;
    const swapped = (url, init) => {
      init.headers.set("Authorization", `Bearer ${token}`);
      return fetch(url, init);
    };
    const seat = await connect({ fetch: swapped }).join(match, 0);
    token = "a.b.c";
    await assert.rejects(seat.act(ADD), { reason: "BAD_TOKEN" });
    token = server.admin;
    await assert.rejects(seat.act(ADD), /flush/);
    await seat.flush();
    assert.equal((await seat.act(ADD)).events, 2);

    token = "a.b.c";
    await assert.rejects(seat.act(ADD), { reason: "BAD_TOKEN" });
    token = server.admin;
    await (await client.join(match, 0)).act(ADD);
    await assert.rejects(seat.flush(), { reason: "NUMBER_CONFLICT" });
  });

  it("shares one renewal among calls, and outlasts an outage of the token's source", async () => {
    const match = await counter();
    const issued = await client.issueToken(match, { seat: 0 });
    const answers = ["a.b.c", issued];
    const player = connect({ token: () => answers.shift() });
    await Promise.all([1, 2, 3].map(() => player.match(match)));
    await assert.rejects(player.join(match, 1), { reason: "NOT_ALLOWED" });

    const flaky = ["a.b.c", undefined, issued];
    await connect({ token: () => flaky.shift() ?? Promise.reject(new Error()) }).match(match);
    await assert.rejects(connect({ token: () => "a.b.c" }).match(match), { reason: "BAD_TOKEN" });
    const broken = connect({ token: () => Promise.reject(new Error("signed out")) });
    await assert.rejects(broken.match(match), /signed out/);
  });

  it("takes a token function that hangs for an outage", { timeout: 30_000 }, async () => {
    const [match, told] = [await counter(), []];
    const hang = () => new Promise(() => {});
    const answers = [hang(), server.admin];
    const onOutage = (failure) => told.push(failure?.message);
    await connect({ token: () => answers.shift(), timeoutMs: 500, onOutage }).match(match);
    assert.deepEqual(told, ["no token: its function did not answer in 500 ms", undefined]);

    const [stuck, controller] = [
      connect({ token: hang, timeoutMs: 600_000 }),
      new AbortController(),
    ];
    const [aborted, closed] = [
      stuck.match(match, { signal: controller.signal }),
      stuck.match(match),
    ];
    controller.abort();
    await assert.rejects(aborted, { code: Code.Canceled });
    stuck.close();
    await assert.rejects(closed, { code: Code.Canceled });
    await assert.rejects(connect({ token() {} }).match(match), /a string, not undefined/);
  });

  it("tells of an outage once, and gives a call up after its patience", async () => {
    const [match, link, told] = [await counter(), network(), []];
    const onOutage = (failure) => told.push(failure?.code);
    const impatient = connect({ fetch: link.fetch, patienceMs: 300, onOutage });
    link.loses = "requests";
    await assert.rejects(impatient.match(match), { code: Code.Unavailable, reason: undefined });
    assert(link.lost > 1 && link.lost < 8, `${link.lost} attempts`);
    link.loses = "";
    await impatient.match(match);
    assert.deepEqual(told, [Code.Unavailable, undefined]);
  });

  it("watches with legal actions, to the outcome", async () => {
    const match = await counter();
    const referee = await client.referee(match);
    const updates = client.watch(match, { viewer: 0, legalActions: true });
    assert.equal((await next(updates)).event, undefined);
    await referee.act(1, { add: 2 });
    const { action, legalActions } = await next(updates);
    assert.deepEqual([action, legalActions.map((legal) => legal.action)], [{ add: 2 }, [ADD]]);
    await referee.end({ reason: "TIMEOUT", seat: 0 });
    assert.deepEqual((await next(updates)).outcome.winners, [1]);
    assert((await updates.next()).done);
  });

  it("ends a watch that is aborted, also after a garbage collection", async () => {
    const [match, controller] = [await counter(), new AbortController()];
    const updates = client.watch(match, { signal: controller.signal });
    await next(updates);
    await (await client.join(match, 0)).act(ADD);
    await next(updates);
    const waiting = updates.next();
    await collectGarbage();
    controller.abort();
    const beforeAnyHeartbeat = setTimeout(10_000, undefined, { ref: false });
    await assert.rejects(Promise.race([waiting, beforeAnyHeartbeat]), { code: Code.Canceled });
  });

  it("gives up on a server that never answers, also after a garbage collection", async (t) => {
    const silent = createServer().listen(0, "127.0.0.1");
    t.after(() => silent.close());
    t.after(() => silent.closeAllConnections());
    await once(silent, "listening");
    const url = `http://127.0.0.1:${silent.address().port}`;
    const call = connect({ url, timeoutMs: 2000, patienceMs: 0 }).match("any");
    const longAfter = setTimeout(60_000, undefined, { ref: false });
    await Promise.all([
      assert.rejects(Promise.race([call, longAfter]), { code: Code.DeadlineExceeded }),
      collectGarbage(),
    ]);
  });

  it("follows the feed across a restart, and from an entry's cursor", async () => {
    const finish = async () =>
      (await (await client.join((await client.create({ game: "runes" })).match, 0)).resign()).match;
    const filter = { games: ["runes"], onlyFinished: true };
    const feed = client.feed(filter);
    const first = await finish();
    const { match, cursor } = await next(feed);
    await server.stop();
    await server.start();
    const second = await finish();
    assert.deepEqual([match, (await next(feed)).match], [first, second]);
    assert.equal((await next(client.feed({ ...filter, cursor }))).match, second);
  });

  it("gives a cursor from which the feed has all that happens next", async () => {
    await counter();
    const feed = client.feed({ games: ["counter"], cursor: await client.feedCursor() });
    const match = await counter();
    assert.equal((await next(feed)).match, match);
  });

  it("uploads a challenge's run once, and finds it on the leaderboard", async () => {
    const solo = `export default { name: "solo", seats: 1, init: (setup) => setup,
      apply: (state, _, { add }, ctx) => ctx.finish({ scores: [state.base + add] }) };`;
    server.run("rules", "add", server.write("solo.js", solo), "--no-check");
    const terms = ["--game", "solo", "--setup", server.write("setup.json", '{"base": 10}')];
    server.run("challenge", "create", "daily", ...terms, "--tries", "2");
    const ann = connect({ token: await client.issueChallengeToken("daily", "ann") });
    const daily = await ann.challenge("daily");
    assert.deepEqual([daily.setup, daily.triesLeft], [{ base: 10 }, 2]);

    const { rules, version } = await loadRules(solo);
    const [won, lost] = [1, 2].map(() => new Run(rules, { ...daily, version }));
    won.act({ add: 5 });
    lost.resign();
    const file = won.matchFile();
    await assert.rejects(ann.uploadRun(file.replace("[15]", "[99]")), /99/);
    await assert.rejects(ann.uploadRun(file.slice(0, -5)), /line 2/);
    assert.equal((await ann.uploadRun(file)).duplicate, false);
    assert.equal((await ann.uploadRun(`\ufeff${file.replaceAll("\n", "\r\n")}`)).duplicate, true);
    const resigned = await ann.uploadRun(lost.matchFile());
    assert.equal(resigned.outcome.reason, EndReason.RESIGNED);
    const { places } = await ann.leaderboard("daily", { around: "ann" });
    assert.deepEqual(
      places.map(({ player, score }) => [player, score]),
      [["ann", 15]],
    );
  });

  it("imports a match once, and throws its refusal", async () => {
    const upload = (match, move) =>
      client.importMatch({
        spec: { match, game: "chess" },
        events: [{ body: { case: "action", value: pack({ move }) } }],
      });
    assert.equal((await upload("a", "e4")).duplicate, false);
    assert.equal((await upload("a", "e4")).duplicate, true);
    await assert.rejects(upload("b", "e5"), { reason: "ILLEGAL_EVENT" });
    const verdicts = client.stream(DeterminismService.method.verify, { matches: ["a"] });
    let verdict;
    for await (verdict of verdicts);
    assert(verdict.passed);
  });
});
