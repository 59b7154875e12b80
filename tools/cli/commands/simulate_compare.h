// `simulate --compare`.

#pragma once

#include <string>

#include "absl/status/status.h"
#include "tools/bots/trial.h"

namespace scoresheet::cli {

// Plays `without` against itself under the patch in a file, JSON or Lua, and prints the result.
absl::Status CompareWithPatch(const TrialArm& without, const std::string& patch_path, bool json);

}  // namespace scoresheet::cli
