pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
scoresheet_program(. bench-load
  tools_client tools_formats engine_games_chess services_store_postgres PkgConfig::hiredis
  absl::flags_parse absl::synchronization)
if(NOT SCORESHEET_SANITIZER)
  target_link_libraries(tools_bench_load PRIVATE PkgConfig::jemalloc)
endif()
