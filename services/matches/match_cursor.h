// A reader's place in one match: a count of events, and a hash of the chain after them. A count
// alone would splice two games into one, if a restore dropped events and others took their place.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "services/matches/repository.h"

namespace scoresheet {

absl::StatusOr<std::string> WriteMatchCursor(const MatchRepository& repository,
                                             const MatchRecord& match, uint32_t events);

struct MatchPlace {
  MatchRecord match;
  uint32_t events = 0;  // How many the reader has had.
};

// Finds the match, and the place that `cursor` names or, with no cursor, `after`. It fails as
// INVALID_CURSOR unless the match still starts with the events that were read.
absl::StatusOr<MatchPlace> FindMatchPlace(const MatchRepository& repository, std::string_view id,
                                          std::string_view cursor, uint32_t after);

}  // namespace scoresheet
