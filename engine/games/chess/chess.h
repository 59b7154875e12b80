// Chess and Chess960, with modifier profiles. docs/reference/games/chess.md has the rules.

#pragma once

#include "engine/core/registry.h"
#include "engine/core/ruleset.h"

namespace scoresheet::chess {

const Ruleset& Rules();

void Register(Registry& registry);

}  // namespace scoresheet::chess
