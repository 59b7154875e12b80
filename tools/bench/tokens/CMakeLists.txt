scoresheet_program(. bench-tokens services_access benchmark::benchmark_main)
