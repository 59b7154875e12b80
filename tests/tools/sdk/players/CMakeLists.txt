scoresheet_program(. test-player tools_client)
