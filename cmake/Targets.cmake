# One folder makes one target, from every .cc file in it and in its subfolders, but for those with a
# CMakeLists.txt of their own. A target is named for its folder: engine/core is engine_core.

option(SCORESHEET_UNITY "Compile up to 16 files of a target as one. Off suits clangd." ON)

set(SCORESHEET_GENERATED ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${SCORESHEET_GENERATED})

# Refuses a dependency on a later layer, so that imports point one way.
function(_scoresheet_check_layers target)
  string(REGEX MATCH "^[a-z]+" own_layer ${target})
  list(FIND SCORESHEET_LAYERS ${own_layer} own_rank)
  foreach(dependency IN LISTS ARGN)
    string(REGEX MATCH "^[a-z]+" layer ${dependency})
    list(FIND SCORESHEET_LAYERS "${layer}" rank)
    if(rank GREATER own_rank)
      message(FATAL_ERROR "${target} may not depend on ${dependency}: ${layer} is a later layer")
    endif()
    if(own_layer STREQUAL "engine" AND dependency MATCHES "gRPC|RocksDB|spdlog|Threads")
      message(FATAL_ERROR "${target} may not depend on ${dependency}: the engine is pure")
    endif()
  endforeach()
endfunction()

# Sets `place`, `target` and `sources` for a folder below the current one.
macro(_scoresheet_scan folder)
  get_filename_component(path ${folder} ABSOLUTE)
  file(RELATIVE_PATH place ${PROJECT_SOURCE_DIR} ${path})
  string(REPLACE "/" "_" target ${place})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${path}/*.cc)
  file(GLOB_RECURSE inner_lists RELATIVE ${path} ${path}/*/CMakeLists.txt)
  foreach(inner IN LISTS inner_lists)
    get_filename_component(inner ${inner} DIRECTORY)
    list(FILTER sources EXCLUDE REGEX "/${place}/${inner}/")
  endforeach()
endmacro()

function(_scoresheet_configure target)
  _scoresheet_check_layers(${target} ${ARGN})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(${target} PUBLIC ${ARGN})
  # Library headers cost far more than our code, so several files are compiled as one.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SCORESHEET_UNITY} UNITY_BUILD_BATCH_SIZE 16)
  scoresheet_use_precompiled(${target} ${ARGN})
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Werror -Wnon-virtual-dtor -Wimplicit-fallthrough -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:Clang>:-Wthread-safety>)
endfunction()

# scoresheet_library(FOLDER DEPENDENCY...)
function(scoresheet_library folder)
  _scoresheet_scan(${folder})
  add_library(${target} STATIC ${sources})
  _scoresheet_configure(${target} ${ARGN})
endfunction()

# scoresheet_program(FOLDER NAME DEPENDENCY...) builds bin/NAME. What stands beside a main.cc is
# the library TARGET_library, for other programs to build on.
function(scoresheet_program folder name)
  _scoresheet_scan(${folder})
  if(EXISTS ${path}/main.cc AND NOT sources STREQUAL "${path}/main.cc")
    list(REMOVE_ITEM sources ${path}/main.cc)
    add_library(${target}_library STATIC ${sources})
    _scoresheet_configure(${target}_library ${ARGN})
    set(sources ${path}/main.cc)
    set(library ${target}_library)
  endif()
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  _scoresheet_configure(${target} ${library} ${ARGN})
endfunction()

# scoresheet_test(FOLDER DEPENDENCY...) builds one GoogleTest program.
function(scoresheet_test folder)
  _scoresheet_scan(${folder})
  add_executable(${target} ${sources})
  _scoresheet_configure(${target} ${ARGN} tests_support GTest::gmock_main)
  # Test bodies take far longer to optimise than to run.
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST)
endfunction()

# scoresheet_protos(TARGET [ROOT FOLDER] FILES GLOB... [COLD REGEX] [DEPENDS TARGET...])
# compiles files under ROOT, which is proto/ unless it is given. The messages of those that match
# COLD are on no hot path, so they work by reflection, and have far less code to compile.
function(scoresheet_protos target)
  cmake_parse_arguments(arg "" "ROOT;COLD" "FILES;DEPENDS" ${ARGN})
  set(root ${PROJECT_SOURCE_DIR}/proto)
  if(arg_ROOT)
    set(root ${arg_ROOT})
  endif()
  list(TRANSFORM arg_FILES PREPEND ${root}/)
  file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${root} ${arg_FILES})

  foreach(proto IN LISTS protos)
    string(REGEX REPLACE "\\.proto$" .pb stem ${SCORESHEET_GENERATED}/${proto})
    set(mode speed)
    if(arg_COLD AND proto MATCHES "${arg_COLD}")
      set(mode code_size)
    endif()
    add_custom_command(OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc -I ${root} --cpp_out=${mode}:${SCORESHEET_GENERATED} ${root}/${proto}
      DEPENDS ${root}/${proto})
    list(APPEND outputs ${stem}.cc ${stem}.h)
  endforeach()
  add_custom_target(${target}_sources DEPENDS ${outputs})
  add_dependencies(generated_sources ${target}_sources)

  add_library(${target} STATIC ${outputs})
  add_dependencies(${target} ${target}_sources)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${SCORESHEET_GENERATED}>)
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf ${arg_DEPENDS})
  scoresheet_use_precompiled(${target})
  # Each of protoc's files has two static tables of the same names, which a unity build must rename.
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${SCORESHEET_UNITY} UNITY_BUILD_UNIQUE_ID UNITY_ID UNITY_BUILD_CODE_BEFORE_INCLUDE [[
#include <google/protobuf/generated_message_reflection.h>
#define PASTE(a, b) a##b
#define UNIQUE(name, id) PASTE(name, id)
#define schemas UNIQUE(schemas, UNITY_ID)
#define file_default_instances UNIQUE(file_default_instances, UNITY_ID)]])
endfunction()

# Everything that protoc writes, for tools that read the code without building it.
add_custom_target(generated_sources)

# Adds every folder below this one that has a CMakeLists.txt.
function(scoresheet_subfolders)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
  list(REMOVE_ITEM lists CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
