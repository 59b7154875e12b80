#pragma once

#include <memory>

#include "engine/core/ruleset.h"
#include "scoresheet/runes/v1/profile.pb.h"

namespace scoresheet::runes {

// A player who guesses only when the numbers prove nothing, and spends gold on staying alive.
// `random` gives it its own taste in runes, so that a batch of runs tries them all.
std::unique_ptr<Bot> NewDelver(const v1::Profile& profile, Random& random);

}  // namespace scoresheet::runes
