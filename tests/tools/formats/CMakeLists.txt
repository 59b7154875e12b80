scoresheet_test(. tools_formats)
