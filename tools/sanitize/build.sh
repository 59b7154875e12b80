#!/usr/bin/env bash
# build.sh asan|tsan TARGET... builds the targets with that sanitizer, in build-asan or build-tsan.
# The ASan build also has UBSan, and the coverage counters that guide libFuzzer.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

kind=$1
shift
case $kind in
  asan) flags="-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all" ;;
  tsan) flags="-fsanitize=thread" ;;
  *) echo "$0: expected asan or tsan, not \"$kind\"" >&2 && exit 2 ;;
esac

# Unoptimised, since the build takes far longer than the tests. The build type None adds no -O.
[[ -f build-$kind/build.ninja ]] || cmake -S . -B "build-$kind" -G Ninja -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_COMPILER="${CLANG:-clang++}" -DCMAKE_CXX_FLAGS="$flags -gline-tables-only" \
  -DSCORESHEET_SANITIZER="$kind" >&2
exec cmake --build "build-$kind" --parallel "$(nproc)" --target "$@" >&2
