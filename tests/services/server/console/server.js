// The built program, as a process on free ports.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));
export const PROGRAM = process.env.SCORESHEET ?? join(ROOT, "build/bin/scoresheet");

/** Resolves to the matches of the patterns, once a stream has shown them all. */
export function heard(stream, ...patterns) {
  return new Promise((resolve, reject) => {
    let text = "";
    stream.on("data", (chunk) => {
      text += chunk;
      const found = patterns.map((pattern) => pattern.exec(text)?.[1]);
      if (found.every(Boolean)) resolve(found);
    });
    stream.on("end", () => reject(new Error(`the program ended, saying:\n${text}`)));
  });
}

export async function stop(child) {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill("SIGTERM");
  await once(child, "exit");
}

export class Server {
  folder = mkdtempSync(join(tmpdir(), "scoresheet-console-"));
  options = [];
  admin = "";

  constructor({ keys = false } = {}) {
    if (!keys) return;
    mkdirSync(join(this.folder, "keys"), { mode: 0o700 });
    this.key = this.write("keys/test.secret", "5c".repeat(32));
    this.options = ["--token-keys", join(this.folder, "keys")];
    this.admin = this.token("--role", "admin", "--subject", "ops");
  }

  /** A second start takes the same HTTP port, as a restart would. */
  async start() {
    const http = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const places = ["--data", join(this.folder, "data"), "--listen", "127.0.0.1:0", "--http", http];
    this.process = spawn(PROGRAM, ["serve", ...places, ...this.options]);
    const patterns = [/listening on (\S+:\d+)\D/, /are at (\S+)\/\s/];
    [this.address, this.url] = await heard(this.process.stderr, ...patterns);
  }

  stop() {
    return stop(this.process);
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  write(name, text) {
    writeFileSync(join(this.folder, name), text, { mode: 0o600 });
    return join(this.folder, name);
  }

  token(...options) {
    return String(execFileSync(PROGRAM, ["token", "--key", this.key, ...options])).trim();
  }

  /** Runs a client command against it. */
  run(...words) {
    const env = { ...process.env, SCORESHEET_TOKEN: this.admin };
    return String(execFileSync(PROGRAM, [...words, "--server", this.address], { env }));
  }

  async call(method, request = {}) {
    const headers = { "Content-Type": "application/json" };
    if (this.admin) headers.Authorization = `Bearer ${this.admin}`;
    const init = { method: "POST", headers, body: JSON.stringify(request) };
    const response = await fetch(`${this.url}/scoresheet.v1.${method}`, init);
    const reply = await response.json();
    if (!response.ok) throw new Error(`${method}: ${reply.message}`);
    return reply;
  }

  create({ setup = {}, profile = {}, ...spec }) {
    return this.call("LogService/CreateMatch", {
      spec: { ...spec, setup: payload(setup), profile: payload(profile) },
    });
  }

  async state(match, turn) {
    const reply = await this.call("ReplayService/GetState", {
      match,
      turn,
      viewer: { auditor: {} },
    });
    return {
      ...reply,
      state: JSON.parse(reply.state.json),
      profile: JSON.parse(reply.profile.json),
    };
  }

  async append(match, seat, event) {
    const number = (await this.state(match)).next_numbers[seat];
    return this.call("LogService/Append", { match, events: [{ seat, number, ...event }] });
  }

  act(match, seat, action) {
    return this.append(match, seat, { action: payload(action) });
  }

  /** Plays chess moves, which are parted by spaces. */
  async move(match, moves) {
    let { turn } = await this.state(match);
    for (const move of moves.split(" ")) await this.act(match, turn++ % 2, { move });
  }
}

export const payload = (value) => ({ json: JSON.stringify(value) });
