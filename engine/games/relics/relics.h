// Party battles with stacking relics, for one seat. docs/reference/games/relics.md has the rules.

#pragma once

#include "engine/core/registry.h"
#include "engine/core/ruleset.h"

namespace scoresheet::relics {

// The newest version.
const Ruleset& Rules();

void Register(Registry& registry);

}  // namespace scoresheet::relics
