scoresheet_program(. compile-wasm wabt::wabt Wasmtime::wasmtime)
set_target_properties(engine_script_wasm_compiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${SCORESHEET_WASM_RUNTIME} INSTALL_RPATH $ORIGIN)
# A sanitizer's shadow memory would not fit in the limit that this program sets itself.
set_target_properties(engine_script_wasm_compiler PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_compile_options(engine_script_wasm_compiler PRIVATE -fno-sanitize=all)
target_link_options(engine_script_wasm_compiler PRIVATE -fno-sanitize=all)
