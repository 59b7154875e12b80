// Chess and Chess960, with modifier profiles. docs/reference/games/chess.md has the rules.

#pragma once

#include "engine/core/registry.h"
#include "engine/core/ruleset.h"

namespace scoresheet::chess {

// Version 2 adds auras, layers, custom modifiers and clocks.
const Ruleset& Rules(int version = 1);

void Register(Registry& registry);

}  // namespace scoresheet::chess
