import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { GLOBALS_KEY, matchGlobals } from "./globals.js";
import type { Rules } from "./types.js";

const SANDBOX = 4;

/** The version that `rules add` gives a bundle. */
export function versionOf(bundle: string): string {
  return `${bytesToHex(sha256(bundle))}-${SANDBOX}`;
}

/** Imports the text of a bundle, so that the rules and their version cannot be of two builds. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Only the caller knows.
export async function loadRules<Game extends object = Rules>(
  bundle: string,
): Promise<{ rules: Game; version: string }> {
  const globals = matchGlobals();
  // It may not have come from `build`, which adds the like. Its lines keep their numbers.
  const shared = `globalThis[globalThis.Symbol.for("${GLOBALS_KEY}")]`;
  const begin = `const scoresheetLoaded = ${shared}.beginLoad();`;
  const text = `${begin}${bundle.replace(/^#!/, "//")}\n;scoresheetLoaded();`;
  const address = `data:text/javascript,${encodeURIComponent(text)}`;
  const loaded = (await import(/* @vite-ignore */ /* webpackIgnore: true */ address)) as {
    default?: Game;
  };
  if (!loaded.default) throw new TypeError("the bundle must `export default` its rules");
  globals.loaded.add(loaded.default);
  return { rules: loaded.default, version: versionOf(bundle) };
}
