scoresheet_test(. engine_script)
add_dependencies(tests_engine_script example_rules)
