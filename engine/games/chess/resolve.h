#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "engine/games/chess/position.h"

namespace scoresheet::chess {

// The one legal move that `text` means, or a refusal that tells the player why there is none.
// It asks only the pieces that the text could mean, and never lists all moves.
absl::StatusOr<Move> ResolveMove(const Position& position, std::string_view text);

}  // namespace scoresheet::chess
