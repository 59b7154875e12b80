// One incremental update: the next part of the feed, turned into changes to a generation's rows.
//
// The feed only says which matches to look at. What to do comes from comparing each with its mark:
// the marked contribution is subtracted, and the current one added. So reading the feed is
// idempotent.

#pragma once

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "services/telemetry/summaries/rows.h"

namespace scoresheet::summaries {

struct Batch {
  Checkpoint after;
  std::vector<Row> writes;  // Right only if the checkpoint has not moved meanwhile.
  bool reached_end = false;
};

struct ExecutionPolicy {
  // Calls `body` with each index below `count`, until it is cancelled or its time slice is up.
  // Returns how many it got to.
  size_t ForEach(size_t count, const std::function<void(size_t)>& body) const;

  bool all_cores = true;
  std::function<bool()> cancelled = [] { return false; };  // Then the result is CANCELLED.
};

// It reads the store, and changes nothing.
absl::StatusOr<Batch> NextBatch(const MatchRepository& repository, const Checkpoint& before,
                                int64_t now_ms, const ExecutionPolicy& policy);

}  // namespace scoresheet::summaries
