// The ways in which the summaries change. Each is one transaction, conditional on the checkpoints
// that it read, so a crash or another server cannot make anything count twice. Each step returns
// whether its work is all done, and fails as STALE_STATE on a conflict.

#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "services/telemetry/summaries/batch.h"

namespace scoresheet::summaries {

// Moves the generation in use along the feed. At its end, it updates the sums of pruned matches.
absl::StatusOr<bool> ContinueCatchUp(const MatchRepository& repository, int64_t now_ms,
                                     const ExecutionPolicy& policy);

// Begins a new generation, unless one is being built.
absl::Status BeginRebuild(Store& store);

// Moves the new generation along the feed, and puts it in use when it reaches the end.
absl::StatusOr<bool> ContinueRebuild(const MatchRepository& repository, int64_t now_ms,
                                     const ExecutionPolicy& policy);

// Deletes rows of generations that are out of use.
absl::StatusOr<bool> DeleteOldGenerations(Store& store);

// Whether the checkpoint has no work left that this server can do.
absl::StatusOr<bool> IsCaughtUp(const MatchRepository& repository, const Checkpoint& checkpoint);

}  // namespace scoresheet::summaries
