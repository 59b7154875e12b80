# The rules that need building, into build/examples, for the tests and the benchmarks.

set(rules ${PROJECT_BINARY_DIR}/examples)
set(command ${PROJECT_BINARY_DIR}/tools/sdk/npm/dist/bundler/main.js)
file(GLOB sources CONFIGURE_DEPENDS typescript/*.ts)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_custom_command(OUTPUT ${rules}/${name}.js
    COMMAND node ${command} build ${source} -o ${rules}/${name}.js
    DEPENDS ${source} sdk_packages)
  list(APPEND built ${rules}/${name}.js)
endforeach()

# Debian's own headers come last, so that only jsmn.h is found there.
add_custom_command(OUTPUT ${rules}/nim.wasm
  COMMAND clang --target=wasm32-wasi -mexec-model=reactor -mbulk-memory -O2 -Wall -Wextra -Werror
    -idirafter /usr/include -Wl,--strip-all ${CMAKE_CURRENT_SOURCE_DIR}/wasm/nim.c -o ${rules}/nim.wasm
  DEPENDS wasm/nim.c wasm/scoresheet.h)
add_custom_target(example_rules ALL DEPENDS ${built} ${rules}/nim.wasm)
