// Wasmtime's C API: owners for its objects, and the settings that compiling and running share.

#pragma once

#include <wasmtime.h>

#include <memory>
#include <string>

namespace scoresheet::script::wasm {

template <auto kDelete>
struct Deleter {
  void operator()(auto* object) const { kDelete(object); }
};

template <typename T, auto kDelete>
using Owned = std::unique_ptr<T, Deleter<kDelete>>;

// Copies the bytes, and frees them.
inline std::string TakeBytes(wasm_byte_vec_t& bytes) {
  std::string taken(bytes.data, bytes.size);
  wasm_byte_vec_delete(&bytes);
  return taken;
}

// Copies the error's message, and frees the error.
inline std::string TakeMessage(wasmtime_error_t* error) {
  wasm_name_t message;
  wasmtime_error_message(error, &message);
  wasmtime_error_delete(error);
  return TakeBytes(message);
}

// The compiler exports a module's start function, and its mutable globals by number from 0.
inline constexpr char kStartExport[] = "scoresheet start";
inline std::string GlobalExport(size_t number) {
  return "scoresheet global " + std::to_string(number);
}

// Whether machine code looks at a clock in each loop and function, so that it can be timed out. The
// JavaScript engine asks the host itself, far less often.
enum class Epochs { kOff, kOn };

// WebAssembly 2.0 and tail calls, with the same results on every processor.
inline wasm_config_t* NewConfig(Epochs epochs) {
  wasm_config_t* config = wasm_config_new();
  wasmtime_config_consume_fuel_set(config, true);
  wasmtime_config_epoch_interruption_set(config, epochs == Epochs::kOn);
  wasmtime_config_cranelift_nan_canonicalization_set(config, true);
  for (const auto set : {
           wasmtime_config_wasm_threads_set,
           wasmtime_config_wasm_relaxed_simd_set,
           wasmtime_config_wasm_gc_set,
           wasmtime_config_wasm_function_references_set,
           wasmtime_config_wasm_exceptions_set,
           wasmtime_config_wasm_memory64_set,
           wasmtime_config_wasm_multi_memory_set,
           wasmtime_config_parallel_compilation_set,
           wasmtime_config_native_unwind_info_set,
           // WriteTracker protects a memory's pages, so they must be plain ones that stay put.
           wasmtime_config_memory_init_cow_set,
           wasmtime_config_memory_may_move_set,
       }) {
    set(config, false);
  }
  return config;
}

}  // namespace scoresheet::script::wasm
