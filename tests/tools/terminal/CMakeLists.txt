scoresheet_test(. tools_terminal)
