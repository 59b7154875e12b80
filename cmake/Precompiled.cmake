# Parsing the same headers is about half of each file's cost, so two sets of them are parsed once.
# The linter does without them, and so still finds a missing #include.

# A precompiled header holds only for the flags that it was made with.
add_compile_options(-pthread)
add_compile_definitions(FMT_SHARED _FILE_OFFSET_BITS=64)

function(_scoresheet_precompile target)
  file(CONFIGURE OUTPUT ${target}.cc CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/${target}.cc)
  target_include_directories(${target} SYSTEM PRIVATE ${SCORESHEET_GENERATED})
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <chrono> <deque> <functional> <map> <memory> <mutex> <optional> <set>
    <span> <string> <variant> <vector> <absl/status/statusor.h> <fmt/core.h>
    <google/protobuf/extension_set.h> <google/protobuf/generated_message_bases.h>
    <google/protobuf/map_entry.h> <google/protobuf/map_field_inl.h> <google/protobuf/message.h>
    <google/protobuf/timestamp.pb.h> ${ARGN})
endfunction()
_scoresheet_precompile(precompiled_libraries)
_scoresheet_precompile(precompiled_api <condition_variable> <filesystem> <thread> <scoresheet/v1/calls.h>)
add_dependencies(precompiled_api proto_api_sources proto_model_sources)

# Gives a target the set that suits its dependencies. Tests have other flags, and get none.
function(scoresheet_use_precompiled target)
  if(target MATCHES "^tests_")
    return()
  elseif(NOT target MATCHES "^proto_" AND "${ARGN}" MATCHES "proto_api|services_|tools_client")
    target_precompile_headers(${target} REUSE_FROM precompiled_api)
  else()
    target_precompile_headers(${target} REUSE_FROM precompiled_libraries)
  endif()
endfunction()
