# What this build needs, and the users of the installed package do not.

find_path(GRPC_PROTO_ROOT grpc/health/v1/health.proto PATHS /usr/share/grpc-proto REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(benchmark CONFIG REQUIRED)
find_package(wabt CONFIG REQUIRED)
pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)

find_program(NPM npm REQUIRED)
set(SCORESHEET_NODE_MODULES ${PROJECT_SOURCE_DIR}/node_modules)
add_custom_command(OUTPUT ${SCORESHEET_NODE_MODULES}/.package-lock.json
  COMMAND ${NPM} ci --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error
  DEPENDS ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Installing the npm packages")
add_custom_target(npm_packages DEPENDS ${SCORESHEET_NODE_MODULES}/.package-lock.json)

# GCC otherwise collects its garbage from 128 MB on, which costs a sixth of a large file's time.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=524288>)

find_program(CCACHE ccache)
if(CCACHE)
  # The sloppiness and clang's option are what ccache needs for precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
