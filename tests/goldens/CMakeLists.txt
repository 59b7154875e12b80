scoresheet_test(. tools_golden)
