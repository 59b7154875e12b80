#!/usr/bin/env bash
# Checks that the goldens come out the same with g++ and clang++, at -O0 and at -O3.
# It builds only scoresheet-golden, once in each of four build-golden-* folders.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

compilers=(g++ clang++)
for tool in cmake ninja "${compilers[@]}"; do
  if ! command -v "$tool" >/dev/null; then
    echo "$0: $tool is not installed" >&2
    exit 2
  fi
done

status=0
for compiler in "${compilers[@]}"; do
  for level in -O0 -O3; do
    folder="build-golden-${compiler//+/x}$level"
    echo "== $compiler $level, in $folder"
    # The build type None adds no -O of its own. Warnings differ by level, and are the usual
    # build's concern.
    cmake -S . -B "$folder" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER="$compiler" \
      -DCMAKE_CXX_FLAGS="$level -w" >/dev/null || exit 2
    cmake --build "$folder" --target tools_golden_program --parallel "$(nproc)" || exit 2
    "$folder/bin/scoresheet-golden" check tests/goldens/*.golden || status=1
  done
done

if ((status == 0)); then
  echo "All four builds agree with the goldens."
else
  echo "At least one build differs from the goldens: see above." >&2
fi
exit "$status"
