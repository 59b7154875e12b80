scoresheet_library(. engine_core GTest::gmock)
target_compile_options(tests_support PRIVATE -O0)
target_compile_definitions(tests_support PRIVATE SCORESHEET_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  SCORESHEET_BUILD_DIR="${PROJECT_BINARY_DIR}")
