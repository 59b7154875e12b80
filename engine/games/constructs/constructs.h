// `constructs`: a duel of crafted skills, for two seats. docs/reference/games/constructs.md has the
// rules.

#pragma once

#include "engine/core/registry.h"
#include "engine/core/ruleset.h"

namespace scoresheet::constructs {

const Ruleset& Rules();
void Register(Registry& registry);

}  // namespace scoresheet::constructs
