import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { routeMathRandom } from "./globals.js";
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
  routeMathRandom();
  const address = `data:text/javascript,${encodeURIComponent(bundle)}`;
  const loaded = (await import(/* @vite-ignore */ /* webpackIgnore: true */ address)) as {
    default: Game;
  };
  return { rules: loaded.default, version: versionOf(bundle) };
}
