#!/usr/bin/env bash
# build.sh KIND TARGET... builds the targets in build-KIND, where KIND is asan, tsan or fuzz.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

kind=$1
shift
case $kind in
  asan) sanitizers=address,undefined ;;
  tsan) sanitizers=thread ;;
  # Apart from asan, since libFuzzer's call at every comparison would slow the tests down.
  fuzz) sanitizers=address,undefined,fuzzer-no-link ;;
  *) echo "$0: expected asan, tsan or fuzz, not \"$kind\"" >&2 && exit 2 ;;
esac

# Below -O1, scripts run out of processor time in the tests. The build type None adds no -O.
flags="-O1 -gline-tables-only -fsanitize=$sanitizers -fno-sanitize-recover=all"
[[ -f build-$kind/build.ninja ]] || cmake -S . -B "build-$kind" -G Ninja -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_COMPILER="${CLANG:-clang++}" -DCMAKE_CXX_FLAGS="$flags" \
  -DSCORESHEET_SANITIZER="$kind" >&2
exec cmake --build "build-$kind" --parallel "$(nproc)" --target "$@" >&2
