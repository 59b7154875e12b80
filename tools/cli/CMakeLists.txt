scoresheet_program(. scoresheet
  tools_bots tools_client tools_formats tools_terminal
  services_server services_server_http services_server_grpc services_store_postgres services_store_rocksdb engine_games
  absl::synchronization CLI11::CLI11 PkgConfig::toml spdlog::spdlog)
# Requests are made on one thread and freed on another, which glibc's allocator is slow at.
if(NOT SCORESHEET_SANITIZER)
  target_link_libraries(tools_cli PRIVATE PkgConfig::jemalloc)
endif()
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_DEFINITIONS SCORESHEET_VERSION="${PROJECT_VERSION}")
