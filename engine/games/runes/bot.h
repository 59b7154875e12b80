#pragma once

#include <cstdint>
#include <memory>

#include "engine/core/ruleset.h"
#include "scoresheet/runes/v1/profile.pb.h"
#include "scoresheet/runes/v1/runes.pb.h"

namespace scoresheet::runes {

// A player who guesses only when the numbers prove nothing, and spends gold on staying alive.
// `random` gives it its own taste in runes, so that a batch of runs tries them all.
std::unique_ptr<Bot> NewDelver(const v1::Profile& profile, Random& random);

// A closed tile that the numbers prove safe, or else the one that looks least likely to hold a
// monster. `density_permille` is the risk of a tile that no number touches. Flags are not trusted.
v1::Tile SafestTile(const v1::State& view, int32_t density_permille);

}  // namespace scoresheet::runes
