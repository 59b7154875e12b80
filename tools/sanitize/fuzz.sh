#!/usr/bin/env bash
# fuzz.sh [SECONDS [TARGET...]] fuzzes each target for that long: by default all, for a minute.
# Corpora, logs and the inputs that failed are kept in build-fuzz/runs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

seconds=${1:-60}
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "$0: expected a number of seconds, not \"$seconds\"" >&2
  exit 2
fi
tools/sanitize/build.sh fuzz tests_fuzz_program
targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(build-fuzz/bin/scoresheet-fuzz)

fuzz() {
  local place=build-fuzz/runs/$2
  mkdir -p "$place"
  if UBSAN_OPTIONS=print_stacktrace=1 build-fuzz/bin/scoresheet-fuzz "--target=$2" "$place" \
    "-max_total_time=$1" -timeout=60 -max_len=8192 "-artifact_prefix=$place-" 2>"$place.log"; then
    echo "$2: $(tail -n 1 "$place.log")"
  else
    tail -n 60 "$place.log"
    echo "$2: FAILED; see $place.log"
    return 1
  fi
}
export -f fuzz
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$@"' fuzz "$seconds"
