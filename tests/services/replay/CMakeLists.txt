scoresheet_test(. tests_services_harness)
