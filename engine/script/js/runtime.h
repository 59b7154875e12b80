// Rules as a JavaScript module, which runs in QuickJS, which runs in WebAssembly.
// docs/reference/javascript.md says what a script may do.

#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/context.h"
#include "engine/script/runtime.h"

namespace scoresheet::script {

// `printed` gets what it prints while it loads.
absl::StatusOr<std::unique_ptr<Runtime>> LoadJavaScript(std::string source, Pass pass,
                                                        std::string& printed);

}  // namespace scoresheet::script
