// The sums of pruned matches. They cannot be recomputed, so they are stored apart from the
// generations, and a rebuild leaves them alone. An answer is the sum of both.
//
// The transaction that removes a match writes its contribution to a row of its own, which stands in
// for its events. That row is later settled: moved from the generation in use to these sums.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "services/telemetry/summaries/changes.h"

namespace scoresheet::summaries {

// The prefix under which that row waits while the match is held: see held.h.
inline constexpr char kHeldPruned[] = "w";

struct PrunedMatch {
  bool belongs = false;  // It is neither a fork nor void.
  Contribution contribution;
};

// The rows to write with the match's removal. The summaries must have caught up once before that.
absl::StatusOr<std::vector<Row>> PrunedMatchRows(const MatchRepository& repository,
                                                 const MatchRecord& match);

// The row that has a pruned match's open mark while it is held, for a rebuild to find by its id.
inline std::string HeldMarkKey(const std::string& id) { return "x" + id; }

// Empty once it is settled.
absl::StatusOr<std::optional<PrunedMatch>> ReadPrunedMatch(const Store& store, std::string_view id);

// A step, as in steps.h. It waits for a rebuild to end, so that only one generation has the match.
absl::StatusOr<bool> SettlePruned(Store& store);

// Appends the rows that make these changes to the sums.
absl::Status WritePrunedSums(const Store& store, const Changes& changes, std::vector<Row>& writes);

// How many matches the sums hold.
absl::StatusOr<int64_t> CountPruned(const Store& store);

// Deletes the rows that do not decode, which would otherwise fail every answer for good.
absl::Status DropDamagedPrunedSums(Store& store);

}  // namespace scoresheet::summaries
