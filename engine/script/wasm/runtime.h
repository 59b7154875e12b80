// Rules as a WebAssembly module. docs/reference/wasm.md has the ABI.

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/context.h"
#include "engine/script/runtime.h"

namespace scoresheet::script {

// `printed` gets what it prints while it loads.
absl::StatusOr<std::unique_ptr<Runtime>> LoadWasm(std::string_view bytes, Pass pass,
                                                  std::string& printed);

}  // namespace scoresheet::script
