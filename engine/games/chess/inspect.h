#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/games/chess/position.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet::chess {

// A piece's attributes, and the sources of each. The subject "e4" is the piece that stands there,
// and "id:e2" the one that started there.
absl::StatusOr<std::vector<scoresheet::v1::Attribute>> InspectPiece(const Position& position,
                                                                    std::string_view subject);

}  // namespace scoresheet::chess
