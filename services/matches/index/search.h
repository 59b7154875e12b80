#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "scoresheet/v1/match.pb.h"
#include "services/store/store.h"

namespace scoresheet {

enum class MatchOrder { kOldestFirst, kNewestFirst };

// As Store::ListMatches, with the same cursors, but it leaves out matches that the index rules out.
// It never leaves out one that passes the filter. Some that it returns do not pass, such as those
// too new to be indexed, so ask `MatchRepository::Passes` about each.
absl::StatusOr<std::vector<StoredMatch>> FindMatches(const Store& store,
                                                     const v1::MatchFilter& filter,
                                                     std::string_view cursor, size_t limit,
                                                     MatchOrder order = MatchOrder::kOldestFirst);

}  // namespace scoresheet
