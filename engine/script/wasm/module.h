#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/context.h"
#include "engine/script/wasm/wasmtime.h"

namespace scoresheet::script::wasm {

// Machine code, which only our own compiler has written. Thread-safe.
class Module {
 public:
  // Runs the compiler as a child process, unless these bytes were compiled lately.
  static absl::StatusOr<std::shared_ptr<const Module>> Compile(std::string_view bytes, Pass pass);

  // The JavaScript engine, which the build has compiled.
  static absl::StatusOr<std::shared_ptr<const Module>> QuickJs();

  wasm_engine_t* engine(Pass pass) const;
  const wasmtime_module_t* get(Pass pass) const { return loaded_[static_cast<size_t>(pass)].get(); }

 private:
  static absl::StatusOr<std::shared_ptr<const Module>> Load(const std::string& path, Epochs epochs);

  Epochs epochs_ = Epochs::kOn;
  std::array<Owned<wasmtime_module_t, wasmtime_module_delete>, 2> loaded_;
};

}  // namespace scoresheet::script::wasm
