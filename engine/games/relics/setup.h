#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/random.h"
#include "engine/games/relics/fighter.h"
#include "engine/games/relics/relic.h"

namespace scoresheet::relics {

// A setup that has been checked, with what it left out drawn from the seed.
struct Campaign {
  Side party;
  Stacks stacks{};
  std::vector<Side> battles;
};

absl::StatusOr<Campaign> ReadSetup(const v1::Setup& setup, Random& random);

}  // namespace scoresheet::relics
