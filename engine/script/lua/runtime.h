#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/context.h"
#include "engine/script/runtime.h"

namespace scoresheet::script {

// Loads a script of Lua 5.4, in sandbox 1 or 2. `printed` gets what its top level prints.
absl::StatusOr<std::unique_ptr<Runtime>> LoadLua(std::string source, uint32_t sandbox, Pass pass,
                                                 std::string& printed);

}  // namespace scoresheet::script
