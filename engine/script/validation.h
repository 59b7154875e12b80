#pragma once

#include <vector>

#include "engine/core/ruleset.h"
#include "engine/script/program.h"

namespace scoresheet::script {

// Checks `profile` against the shape of the script's defaults, and then asks its `validate`.
std::vector<v1::Problem> ValidateProfile(const Program& program, const Message& profile);

}  // namespace scoresheet::script
