#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/ruleset.h"
#include "engine/script/lua/program.h"

namespace scoresheet::script {

// Runs the script's `init`. `program` must outlive the game.
absl::StatusOr<std::unique_ptr<Game>> StartGame(const Program& program, const Message& setup,
                                                const Message& profile, uint32_t seats,
                                                Context& context);

// `json` must be in normal form.
MessagePtr MakeDocument(std::string json);

// The viewer's seat, or nil for a spectator.
void PushViewer(lua_State* lua, Viewer viewer);

// Checks `profile` against the shape of the script's defaults, and then asks its `validate`.
std::vector<v1::Problem> ValidateProfile(const Program& program, const Message& profile);

}  // namespace scoresheet::script
