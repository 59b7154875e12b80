#pragma once

#include <memory>

#include "engine/script/script_ruleset.h"

namespace scoresheet::script {

// Plays by the script's `bot`. `rules` must outlive it.
std::unique_ptr<Bot> NewScriptBot(const ScriptRuleset& rules, Seat seat, const Message& profile);

}  // namespace scoresheet::script
