// Bundles the page, the backend and the viewer into dist.

import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const common = { bundle: true, format: "esm", outdir: "dist" };
buildSync({ ...common, entryPoints: ["page.ts", "viewer.ts"], minify: true });
buildSync({ ...common, entryPoints: ["backend.ts"], platform: "node", packages: "external" });

// A viewer can load nothing, so it holds its styles and its script.
const [style, script] = ["style.css", "dist/viewer.js"].map((file) => readFileSync(file, "utf8"));
writeFileSync(
  "dist/viewer.html",
  `<!doctype html><style>${style}</style><body><script type="module">${script}</script>`,
);
