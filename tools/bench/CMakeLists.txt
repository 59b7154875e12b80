scoresheet_program(. bench engine_games_chess engine_script benchmark::benchmark_main)
target_compile_definitions(tools_bench PRIVATE SCORESHEET_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  SCORESHEET_BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(tools_bench example_rules)
