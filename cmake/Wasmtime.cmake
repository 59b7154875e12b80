# Debian 12 lacks Wasmtime, and building it would double the first build. So the library comes from
# its makers' wheel, and the headers from their crate, each pinned by hash.

set(version 48.0.0)
set(wheel_x86_64 manylinux1_x86_64 58544d539053dff7bd4cf30c40d7a540862d683013c0dfa6ba46a063f5b682f7)
set(wheel_aarch64 manylinux2014_aarch64 26fce3613fefbe29a28e9d659dca3326e800593858e5758cad086eb802b3b766)
set(crate_sha256 32285488ca6e460147ccc2da567e2075a224261cf5f551eceabb116292a6cbb7)

# The library, the compiler and the JavaScript engine stay together: the first finds the others.
set(SCORESHEET_WASM_RUNTIME ${PROJECT_BINARY_DIR}/wasm-runtime)
set(SCORESHEET_WASMTIME ${PROJECT_BINARY_DIR}/wasmtime-${version})

function(_scoresheet_unpack archive sha256)
  file(SHA256 "${archive}" found)
  if(NOT found STREQUAL sha256)
    message(FATAL_ERROR "${archive} has the SHA-256 ${found}, not ${sha256}")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${SCORESHEET_WASMTIME})
endfunction()

function(_scoresheet_fetch_wasmtime platform wheel_sha256)
  message(STATUS "Fetching Wasmtime ${version}")
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND /usr/bin/python3 -m pip download --quiet --no-deps --only-binary :all:
      --platform ${platform} --dest ${SCORESHEET_WASMTIME} wasmtime==${version})
  _scoresheet_unpack(${SCORESHEET_WASMTIME}/wasmtime-${version}-py3-none-${platform}.whl ${wheel_sha256})
  file(MAKE_DIRECTORY ${SCORESHEET_WASM_RUNTIME})
  file(RENAME ${SCORESHEET_WASMTIME}/wasmtime/linux-${CMAKE_SYSTEM_PROCESSOR}/_libwasmtime.so
    ${SCORESHEET_WASM_RUNTIME}/libwasmtime.so)

  # `cargo info` downloads that one crate, and none that it depends on.
  find_program(CARGO cargo REQUIRED)
  execute_process(COMMAND ${CARGO} info --quiet wasmtime-c-api-impl@${version}
    OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  set(cargo_home $ENV{HOME}/.cargo)
  if(DEFINED ENV{CARGO_HOME})
    set(cargo_home $ENV{CARGO_HOME})
  endif()
  file(GLOB crates ${cargo_home}/registry/cache/*/wasmtime-c-api-impl-${version}.crate)
  list(POP_FRONT crates crate)
  _scoresheet_unpack("${crate}" ${crate_sha256})
  execute_process(OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${CMAKE_COMMAND} -DWASMTIME_HEADER_DST=${SCORESHEET_WASMTIME}/include
      -P ${SCORESHEET_WASMTIME}/wasmtime-c-api-impl-${version}/cmake/install-headers.cmake)
endfunction()

if(NOT wheel_${CMAKE_SYSTEM_PROCESSOR})
  message(FATAL_ERROR "Wasmtime is built for x86_64 and aarch64, not ${CMAKE_SYSTEM_PROCESSOR}")
elseif(NOT EXISTS ${SCORESHEET_WASMTIME}/include/wasmtime.h)
  _scoresheet_fetch_wasmtime(${wheel_${CMAKE_SYSTEM_PROCESSOR}})
endif()

add_library(Wasmtime::wasmtime SHARED IMPORTED)
set_target_properties(Wasmtime::wasmtime PROPERTIES
  IMPORTED_LOCATION ${SCORESHEET_WASM_RUNTIME}/libwasmtime.so IMPORTED_NO_SONAME ON
  INTERFACE_INCLUDE_DIRECTORIES ${SCORESHEET_WASMTIME}/include)
