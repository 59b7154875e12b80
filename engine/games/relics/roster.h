// The fighters of a run whose setup leaves them to the seed. Their ids never clash with those of
// the opponents passed in. docs/reference/games/relics.md gives the reasons for their numbers.

#pragma once

#include <vector>

#include "engine/core/random.h"
#include "engine/games/relics/fighter.h"

namespace scoresheet::relics {

Side RollParty(const std::vector<Side>& battles, Random& random);
std::vector<Side> RollBattles(const Side& party, Random& random);

}  // namespace scoresheet::relics
