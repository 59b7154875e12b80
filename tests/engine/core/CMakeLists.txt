# These messages are no part of the API, so they are compiled here and not under proto/.
set(stem ${SCORESHEET_GENERATED}/tests/engine/core/samples.pb)
add_custom_command(OUTPUT ${stem}.cc ${stem}.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out=${SCORESHEET_GENERATED}
    ${CMAKE_CURRENT_SOURCE_DIR}/samples.proto
  DEPENDS samples.proto)
add_library(tests_samples STATIC ${stem}.cc)
target_include_directories(tests_samples SYSTEM PUBLIC ${SCORESHEET_GENERATED})
target_link_libraries(tests_samples PUBLIC protobuf::libprotobuf)
target_compile_options(tests_samples PRIVATE -O0)
add_dependencies(generated_sources tests_samples)

scoresheet_test(. engine_core tests_samples)
