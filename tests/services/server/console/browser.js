// Headless Chromium on the console of a real server.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { Server } from "./server.js";

const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 30_000); // Only a failing test waits so long.
export const DESKTOP = { width: 1280, height: 860 };
export const PHONE = { width: 375, height: 740 };

export function launch() {
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  assert(executablePath, "put chromium on PATH, or set CHROMIUM to a browser's path");
  // No name resolves, so the browser cannot call its maker.
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  return chromium.launch({ executablePath, args });
}

/** Delays each of a page's requests. */
export async function slow(page, latency = 150) {
  const session = await page.context().newCDPSession(page);
  const unlimited = { offline: false, downloadThroughput: -1, uploadThroughput: -1 };
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", { ...unlimited, latency });
}

/** Opens a page, and notes in `faults` what no page may do: crash, break the CSP, or look outside. */
async function watchedPage(context, origin, faults) {
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  if (process.env.LATENCY_MS) await slow(page, Number(process.env.LATENCY_MS));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()),
  );
  page.on(
    "request",
    (request) => new URL(request.url()).origin === origin || faults.push(request.url()),
  );
  return page;
}

/**
 * Tests that share a server and a browser. `define` gets the server, and a `test` whose body gets
 * `open(address, viewport)`. Each page that it opens is a tab of its own. The body also gets the
 * browser's context, for a page that is meant to misbehave.
 */
export function suite(name, { keys, configure, prepare }, define) {
  describe(name, () => {
    const server = new Server({ keys });
    let context;
    before(async () => {
      await configure?.(server);
      const [browser] = await Promise.all([launch(), server.start()]);
      context = await browser.newContext({ viewport: DESKTOP, locale: "en-GB", timezoneId: "UTC" });
      await prepare?.(server);
    });
    after(() => Promise.all([context?.browser().close(), server.remove()]));

    define(server, (title, body) =>
      it(title, async () => {
        const faults = [];
        const open = async (address, viewport) => {
          const url = new URL(address, server.url);
          const page = await watchedPage(context, url.origin, faults);
          if (viewport) await page.setViewportSize(viewport);
          await page.goto(url.href);
          return page;
        };
        try {
          await body(open, context);
          assert.deepEqual(faults, []);
        } finally {
          await Promise.all(context.pages().map((page) => page.close()));
        }
      }),
    );
  });
}

/** Waits until `read` gives the expected value, or text that matches the pattern. */
export async function eventually(read, expected) {
  const isPattern = expected instanceof RegExp;
  const deadline = Date.now() + PATIENCE_MS;
  let value = await read();
  while (!(isPattern ? expected.test(value) : isDeepStrictEqual(value, expected))) {
    if (Date.now() > deadline) (isPattern ? assert.match : assert.deepEqual)(value, expected);
    await setTimeout(25);
    value = await read();
  }
}

/** Waits until an element shows this text among others. */
export function shows(locator, text) {
  const pattern = text instanceof RegExp ? text : new RegExp(text.replace(/[^\w\s]/g, "\\$&"));
  return eventually(async () => (await locator.innerText()).replace(/\s+/g, " "), pattern);
}

const named = (role) => (within, name) => within.getByRole(role, { name, exact: true });
export const [button, dialog, group, link, region] = [
  "button",
  "dialog",
  "group",
  "link",
  "region",
].map(named);
export const field = (within, label) => within.getByLabel(label, { exact: true });
export const square = (within, name) => within.locator(`.grid.chess > [aria-label^="${name}"]`);

export async function fitsItsWidth(page) {
  const excess = () => {
    const boxes = [document.documentElement, ...document.querySelectorAll("dialog, nav")];
    return Math.max(...boxes.map((box) => box.scrollWidth - box.clientWidth));
  };
  assert((await page.evaluate(excess)) <= 0, `${page.url()} scrolls sideways`);
}

/** The faults of accessibility that axe calls serious or critical. */
export async function seriousFaults(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const options = { resultTypes: ["violations"], iframes: false, preload: false };
  const { violations } = await page.evaluate((given) => window.axe.run(given), options);
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(
      ({ id, nodes: [{ html, failureSummary }] }) =>
        `${page.url()} ${id}: ${html} ${failureSummary}`,
    );
}

/** Does something that must raise the browser's own question, and answers it. */
export async function answering(page, answer, act) {
  const asked = page.waitForEvent("dialog").then((question) => question[answer]());
  await Promise.all([asked, act()]);
}
