scoresheet_test(. tools_client_offline)
add_dependencies(tests_tools_client tools_cli)
target_compile_definitions(tests_tools_client PRIVATE SCORESHEET_PROGRAM="$<TARGET_FILE:tools_cli>")
