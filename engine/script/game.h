#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "engine/script/script_ruleset.h"

namespace scoresheet::script {

// Runs the script's `init`. `rules` must outlive the game.
absl::StatusOr<std::unique_ptr<Game>> StartGame(const ScriptRuleset& rules, const Message& setup,
                                                const Message& profile, uint32_t seats,
                                                Context& context);

// A game with no state, until it is loaded.
std::unique_ptr<Game> NewBlankGame(const ScriptRuleset& rules, const Message& profile,
                                   uint32_t seats);

}  // namespace scoresheet::script
