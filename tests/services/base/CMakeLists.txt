scoresheet_test(. services_base)
