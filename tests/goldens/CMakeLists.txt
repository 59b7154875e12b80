scoresheet_test(. tools_golden engine_games)
