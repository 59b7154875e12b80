scoresheet_program(. scoresheet-golden tools_golden)
