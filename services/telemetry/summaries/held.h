// Finished matches whose seed an open match still has. Their figures would foretell its dice, so
// they count as open, and a row under the seed keeps each until that is out of play.

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/matches/repository.h"

namespace scoresheet::summaries {

std::string HeldKey(const std::string& prefix, const MatchRecord& match);

struct ReleasedMatch {
  std::string id;
  Row row;
};

// Up to `limit` of those under `prefix` whose seed is out of play. It looks at each seed once.
absl::StatusOr<std::vector<ReleasedMatch>> FindReleased(Store& store, const std::string& prefix,
                                                        size_t limit);

}  // namespace scoresheet::summaries
