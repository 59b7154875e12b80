// Writes the index, a segment at a time, behind the writes of matches and at no cost to them.

#pragma once

#include <cstdint>
#include <span>

#include "absl/status/statusor.h"
#include "services/base/periodic_task.h"
#include "services/matches/repository.h"

namespace scoresheet {

// Indexes the next segment if it is full, and returns whether to call again. Any number of servers
// may call it: one of them wins.
absl::StatusOr<bool> IndexNextSegment(const MatchRepository& repository);

// Has the index written again from its first segment. Meanwhile searches read what it lacks.
absl::Status ResetIndex(Store& store);

// Writes these matches' segments again without them, now that they are removed.
absl::Status UnindexRemoved(const MatchRepository& repository, std::span<const uint64_t> numbers);

// The writes that take out of the index what the match with this number has lost to an erasure.
// They also fail any indexing under way, which may have read the match before.
absl::StatusOr<Transaction> Unindex(const Store& store, uint64_t match, const Identities& before,
                                    const Identities& after);

// The work of a periodic task that keeps the index up to date.
PeriodicTask::Work IndexUpkeep(const MatchRepository& repository);

}  // namespace scoresheet
