#pragma once

#include <vector>

#include "engine/script/script_ruleset.h"

namespace scoresheet::script {

// Checks `profile` against the shape of the script's defaults, and then asks its `validate`.
std::vector<v1::Problem> ValidateProfile(const ScriptRuleset& rules, const Message& profile);

}  // namespace scoresheet::script
