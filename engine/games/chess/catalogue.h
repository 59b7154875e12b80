#pragma once

#include <vector>

#include "engine/games/chess/modifiers.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet::chess {

// The six modifiers and the three presets. Their values are set piece by piece, so there are no
// stacks to describe.
std::vector<scoresheet::v1::CatalogueEntry> ChessCatalogue(const Modifiers& modifiers);

}  // namespace scoresheet::chess
