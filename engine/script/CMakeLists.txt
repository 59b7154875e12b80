add_subdirectory(wasm/compiler)
scoresheet_library(. engine_core absl::flat_hash_set PkgConfig::lua simdjson::simdjson Wasmtime::wasmtime)

file(READ js/prelude.js prelude)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS js/prelude.js)
file(CONFIGURE OUTPUT ${SCORESHEET_GENERATED}/prelude.js.inc @ONLY CONTENT [[R"js(@prelude@)js"]])

# Compiled now, so that no server has to.
add_custom_command(OUTPUT ${SCORESHEET_WASM_RUNTIME}/quickjs.cwasm
  COMMAND engine_script_wasm_compiler 600000 --no-epochs
    < ${SCORESHEET_NODE_MODULES}/quickjs-wasi/quickjs.wasm > ${SCORESHEET_WASM_RUNTIME}/quickjs.cwasm
  DEPENDS engine_script_wasm_compiler npm_packages
  COMMENT "Compiling the JavaScript engine")
add_custom_target(engine_script_quickjs DEPENDS ${SCORESHEET_WASM_RUNTIME}/quickjs.cwasm)
add_dependencies(engine_script engine_script_quickjs)
