// A game without rules, for studios that keep theirs to themselves. It stores any action, and
// repeats the effects that the action reports. docs/reference/games/log-only.md has the details.

#pragma once

#include "engine/core/registry.h"
#include "engine/core/ruleset.h"

namespace scoresheet::log_only {

const Ruleset& Rules();

void Register(Registry& registry);

}  // namespace scoresheet::log_only
