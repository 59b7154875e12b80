// Minesweeper reasoning, from nothing but the board as a player sees it.

#pragma once

#include <cstdint>

#include "scoresheet/runes/v1/runes.pb.h"

namespace scoresheet::runes {

// A closed tile that the numbers prove safe, or else the one that looks least likely to hold a
// monster. `density_permille` is the risk of a tile that no number touches. Flags are not trusted.
v1::Tile SafestTile(const v1::State& view, int32_t density_permille);

}  // namespace scoresheet::runes
