#!/usr/bin/env node
// scoresheet-rules: makes the one ES module that `scoresheet rules add` takes.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { versionOf } from "../rules/load.js";
import { bundle } from "./bundle.js";

const USAGE = `Usage: scoresheet-rules build SOURCE -o OUT.js [--boardgame-io]

Bundles TypeScript or JavaScript rules, with all that they import, and prints their version.

  -o, --output FILE   Where to write the bundle
  --boardgame-io      SOURCE exports a boardgame.io game`;

class UsageError extends Error {}

function readArguments() {
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        output: { type: "string", short: "o" },
        "boardgame-io": { type: "boolean" },
        help: { type: "boolean", short: "h" },
      },
    });
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

async function main(): Promise<void> {
  const { values, positionals } = readArguments();
  if (values.help) return console.log(USAGE);
  const [command, source, ...more] = positionals;
  if (command !== "build" || !source || more.length > 0 || !values.output) {
    throw new UsageError("expected `build`, one SOURCE, and -o");
  }
  if (!existsSync(source)) throw new Error(`there is no file ${source}`);
  if (!/\.m?js$/.test(values.output)) throw new Error("-o must end in .js or .mjs");
  if (path.resolve(source) === path.resolve(values.output)) {
    throw new Error(`-o would overwrite the source, ${source}`);
  }
  const text = await bundle(path.resolve(source), values["boardgame-io"] ?? false);
  mkdirSync(path.dirname(values.output), { recursive: true });
  writeFileSync(values.output, text);
  console.log(`Wrote ${values.output}, version ${versionOf(text)}.`);
}

try {
  await main();
} catch (error) {
  // esbuild has shown its own errors, with their lines.
  const shown = error instanceof Error && "errors" in error;
  if (!shown) console.error(`scoresheet-rules: ${(error as Error).message}`);
  if (error instanceof UsageError) console.error(USAGE);
  process.exitCode = shown ? 1 : 2;
}
