scoresheet_test(. tests_services_harness)
if(NOT SCORESHEET_SANITIZER)
  target_link_libraries(tests_services_server_crashes PRIVATE PkgConfig::jemalloc)
endif()
