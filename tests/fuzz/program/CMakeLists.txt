# libFuzzer brings main(). Other builds only compile the rest, so that it is linted.
if(SCORESHEET_SANITIZER STREQUAL fuzz)
  scoresheet_program(. scoresheet-fuzz tests_fuzz_targets -fsanitize=fuzzer)
else()
  scoresheet_library(. tests_fuzz_targets)
endif()
