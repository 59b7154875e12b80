// A game without rules, for studios that keep theirs to themselves. It stores any action, and
// repeats the effects that the action reports. docs/reference/games/log-only.md has the details.

#pragma once

#include <memory>
#include <string_view>

#include "engine/core/registry.h"
#include "engine/core/ruleset.h"

namespace scoresheet::log_only {

const Ruleset& Rules();

// A log-only game with a name of its own. All have this version, which is all that it takes to know
// their rules.
inline constexpr std::string_view kNamedVersion = "log-only-2";
std::shared_ptr<const Ruleset> NewNamedRules(std::string_view name);

void Register(Registry& registry);

}  // namespace scoresheet::log_only
