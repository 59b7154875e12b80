scoresheet_test(. tests_fuzz_targets)
