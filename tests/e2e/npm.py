"""The npm package as the build left it, with the project's own copies of what it depends on."""

import json
import subprocess

from harness import PATIENCE_S, PROGRAM, ROOT

BUILD = PROGRAM.parents[1]
PACKAGE = BUILD / "tools/sdk/npm"
EXAMPLES = BUILD / "examples"


def node(*arguments, status=0, **options):
    done = subprocess.run(
        ["node", *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=5 * PATIENCE_S,
        check=False,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def build(source, output, *options, **more):
    return node(PACKAGE / "dist/bundler/main.js", "build", source, "-o", output, *options, **more)


def node_lines(script, folder, *arguments, **options):
    """Bundles a script as a user's tools would, runs it, and reads its lines of JSON."""
    bundle = folder / f"{script.stem}.mjs"
    flags = ["--bundle", "--format=esm", "--external:node:*", "--log-level=error"]
    flags += [f"--alias:scoresheet/rules={PACKAGE}/dist/rules/index.js", f"--outfile={bundle}"]
    subprocess.run([ROOT / "node_modules/.bin/esbuild", script, *flags], check=True)
    return [json.loads(line) for line in node(bundle, *arguments, **options).stdout.splitlines()]
