scoresheet_program(. scoresheet-golden tools_golden engine_games)
