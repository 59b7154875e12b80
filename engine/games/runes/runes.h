// A minesweeper dungeon for one seat. docs/reference/games/runes.md has the rules.

#pragma once

#include "engine/core/registry.h"
#include "engine/core/ruleset.h"

namespace scoresheet::runes {

const Ruleset& Rules();

void Register(Registry& registry);

}  // namespace scoresheet::runes
