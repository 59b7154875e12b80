scoresheet_test(. engine_script)
