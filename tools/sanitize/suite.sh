#!/usr/bin/env bash
# suite.sh [asan|tsan] runs every test under ASan and UBSan, and the services' tests under TSan.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Reports go to files, so that one from a server that a test started is not lost with its log.
reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
status=0

address() {
  tools/sanitize/build.sh asan all
  # A small quarantine leaves meaning in the tests that watch the server's memory.
  ASAN_OPTIONS="log_path=$reports/asan:quarantine_size_mb=32:detect_stack_use_after_return=1" \
    UBSAN_OPTIONS="log_path=$reports/ubsan:print_stacktrace=1" TEST_PATIENCE_S=600 \
    ctest --test-dir build-asan --parallel "$(nproc)" --output-on-failure --no-tests=error \
    --timeout 3600 --exclude-regex '^console\.|^e2e\.test_installed$' || status=1
}

threads() {
  local programs=(tests_services_{audit,base,determinism,log,matches,replay,server,telemetry}) program
  # These need Debian's gRPC or RocksDB, and TSan cannot see how those order their threads.
  local left_out='Races.OneWriter*:Overload.AStalledDisk*'
  tools/sanitize/build.sh tsan "${programs[@]}"
  for program in "${programs[@]}"; do
    TEST_IN_MEMORY=1 \
      TSAN_OPTIONS="log_path=$reports/tsan:suppressions=$PWD/tools/sanitize/tsan.supp" \
      "build-tsan/tests/$program" --gtest_brief=1 --gtest_filter="-$left_out" || status=1
  done
}

case ${1:-both} in
  asan) address ;;
  tsan) threads ;;
  both)
    address
    threads
    ;;
  *) echo "$0: expected asan or tsan, not \"$1\"" >&2 && exit 2 ;;
esac

if [[ -n $(ls -A "$reports") ]]; then
  cat "$reports"/* >&2
  echo "The sanitizers found the faults above." >&2
  status=1
fi
exit "$status"
