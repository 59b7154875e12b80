#!/usr/bin/env bash
# Runs every linter, even after one fails. Start it with `tools/run lint`, which prepares for it.
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly BUF_VERSION=1.66.0
readonly RUFF_VERSION=0.16.9
readonly CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/scoresheet
readonly WEB=(
  services/server/console/web tests/services/server/console tools/sdk/typescript tests/tools/sdk
  tools/lint/eslint.config.js engine/script/js examples/typescript tests/e2e/data examples/browser
  tools/bench/moves tools/bench/deck
  tests/e2e/verify_webhooks.js tests/goldens/probe.js
)

# pinned NAME VERSION [NPM_PACKAGE] prints the path of a linter that Debian 12 lacks, and fetches
# it if need be.
pinned() {
  local name=$1 version=$2 npm_package=${3:-} program
  local prefix=$CACHE/$name-$version
  for program in "$prefix/bin/$name" "$name"; do
    if [[ $("$program" --version 2>/dev/null) == *"$version" ]]; then
      command -v "$program"
      return
    fi
  done

  if command -v micromamba >/dev/null; then
    micromamba create -q -y -p "$prefix" -c conda-forge "$name=$version" >&2 || return
  elif [[ $npm_package ]] && command -v npm >/dev/null; then
    npm install --silent --global --prefix "$prefix" "$npm_package@$version" >&2 || return
  else
    echo "$name $version is missing. Put it on PATH, or install" \
      "micromamba${npm_package:+ or npm} and it will be fetched into $CACHE." >&2
    return 1
  fi
  echo "$prefix/bin/$name"
}

# sources FIND_TEST... lists the project's files that pass the test, each ended by a NUL.
sources() {
  find . \( -path './build*' -o -name .git -o -name .cache -o -name node_modules \) \
    -prune -o -type f \( "$@" \) -print0
}

lint_clang_format() {
  sources -name '*.cc' -o -name '*.c' -o -name '*.h' | xargs -0 clang-format --dry-run --Werror
}

lint_includes() {
  /usr/bin/python3 tools/lint/includes.py
}

lint_buf() {
  local buf
  buf=$(pinned buf $BUF_VERSION @bufbuild/buf) && "$buf" lint proto
}

lint_shellcheck() {
  sources -name '*.sh' -o -name run -o -name postrm -o -name postinst -o -name prerm | xargs -0 shellcheck
}

lint_luacheck() {
  sources -name '*.lua' | xargs -0 luacheck --quiet --no-color
}

lint_ruff() {
  local ruff
  ruff=$(pinned ruff $RUFF_VERSION) && "$ruff" check --no-cache && "$ruff" format --no-cache --diff
}

lint_mypy() {
  local stubs=build/generated/python
  tools/sdk/python/assemble.sh $stubs || return
  sources -name '*.py' -not -path './tests/*' |
    MYPYPATH=$stubs xargs -0 /usr/bin/python3 -m mypy --strict --cache-dir "$CACHE/mypy"
}

lint_prettier() {
  node_modules/.bin/prettier --log-level warn --check "${WEB[@]}"
}

# The browser example's own tsconfig.json needs the package installed, so tools/lint has one for it.
lint_tsc() {
  sources -name 'tsconfig*.json' -not -path './examples/browser/*' | xargs -0 -n 1 node_modules/.bin/tsc -p
}

lint_eslint() {
  node_modules/.bin/eslint --config tools/lint/eslint.config.js --max-warnings 0 "${WEB[@]}"
}

lint_clang_tidy() {
  /usr/bin/python3 tools/lint/tidy.py --cache "$CACHE/clang-tidy" "$@"
}

if (($#)); then
  lint_clang_tidy "$@"
  exit
fi

failed=()
for linter in clang_format includes buf shellcheck luacheck ruff mypy prettier tsc eslint clang_tidy; do
  echo "== ${linter/_/-}"
  "lint_$linter" || failed+=("${linter/_/-}")
done
if ((${#failed[@]})); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
echo "Every linter passed."
