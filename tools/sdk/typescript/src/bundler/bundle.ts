// Makes the one ES module that runs on the server and on a device.

import path from "node:path";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import * as esbuild from "esbuild";

type Exports = Record<string, unknown>;

const quote = (text: string) => JSON.stringify(text);
const sibling = (file: string) => fileURLToPath(new URL(file, import.meta.url));

/** Bundles `contents` as if it were a file beside `source`. */
async function build(
  source: string,
  contents: string,
  more: esbuild.BuildOptions,
): Promise<string> {
  const { outputFiles } = await esbuild.build({
    stdin: { contents, resolveDir: path.dirname(source), sourcefile: "node_modules/entry.js" },
    // The bundle names its files from here, so its hash does not depend on where this runs.
    absWorkingDir: path.dirname(source),
    bundle: true,
    platform: "browser",
    target: "es2023",
    define: { "process.env.NODE_ENV": '"production"', global: "globalThis" },
    ...more,
    write: false,
  });
  return outputFiles[0]?.text ?? "";
}

/** Undefined if the source does not load. esbuild or the server will say why, with the line. */
async function readExports(source: string): Promise<Exports | undefined> {
  try {
    const contents = `import * as all from ${quote(source)}; globalThis.exported = all;`;
    const script = await build(source, contents, { logLevel: "silent" });
    const sandbox = { TextEncoder, TextDecoder, structuredClone, atob, btoa };
    return runInNewContext(`${script}; exported`, sandbox, { timeout: 5000 }) as Exports;
  } catch {
    return undefined;
  }
}

const isBoardgameIo = (value: unknown) =>
  typeof value === "object" &&
  value !== null &&
  !("apply" in value) &&
  ["moves", "phases", "turn", "setup"].some((field) => field in value);

/** The name of the export that is the game. */
async function findGame(source: string, boardgameIo: boolean): Promise<string> {
  const exported = await readExports(source);
  if (!exported || (boardgameIo && isBoardgameIo(exported.default))) return "default";
  const file = path.basename(source);
  const games = Object.keys(exported).filter((name) => isBoardgameIo(exported[name]));
  const [game, ...others] = games;
  if (!boardgameIo) {
    if ("default" in exported && !games.includes("default")) return "default";
    if (game) throw new Error(`${file} is a boardgame.io game: add --boardgame-io`);
    throw new Error(`${file} must \`export default\` its rules`);
  }
  if (game && others.length === 0) return game;
  if (!game) throw new Error(`${file} exports no boardgame.io game: an object with \`moves\``);
  throw new Error(`${file} exports ${games.join(" and ")}: make one game its default export`);
}

/** Gives preamble.ts one name, so that the hash does not depend on where this package lies. */
const preamble: esbuild.Plugin = {
  name: "preamble",
  setup(bundler) {
    const file = sibling("preamble.js");
    bundler.onResolve({ filter: /^scoresheet:preamble$/ }, () => ({
      namespace: "scoresheet",
      path: "preamble",
    }));
    bundler.onLoad({ filter: /^preamble$/, namespace: "scoresheet" }, async () => ({
      contents: await build(file, `export * from ${quote(file)};`, { format: "esm" }),
    }));
  },
};

export async function bundle(source: string, boardgameIo: boolean): Promise<string> {
  const game = `{ ${quote(await findGame(source, boardgameIo))} as game } from ${quote(source)}`;
  const rules = boardgameIo
    ? `import * as library from "boardgame.io/internal";
       import { adapt } from ${quote(sibling("boardgame-io.js"))};
       import ${game};
       const rules = adapt(library, game, ${quote(path.parse(source).name)});`
    : `import ${game};
       export * from ${quote(source)};
       const rules = game;`;
  const entry = `import { endLoad } from "scoresheet:preamble";
    ${rules}
    endLoad(rules);
    export default rules;`;
  return build(source, entry, {
    plugins: [preamble],
    format: "esm",
    sourcemap: "inline",
    sourcesContent: false,
    logLevel: "warning",
  });
}
