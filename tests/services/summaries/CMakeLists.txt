scoresheet_test(. tests_services_api_harness tools_bots)
