// Migrates the summaries of release 0.1.0.
//
// They are counted again from the log, but they also hold the only sums of the matches which that
// release pruned. Those are what is left once every match that is still stored is taken out.

#pragma once

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/telemetry/summaries/batch.h"

namespace scoresheet::summaries {

// For a checkpoint of that release, one of an empty generation that inherits its rows.
std::optional<Checkpoint> UpgradeCheckpoint(std::string_view bytes);

// A step, as in steps.h. It moves inherited rows to the sums of pruned matches, and then takes each
// marked match out of those.
absl::StatusOr<bool> InheritPrunedSums(const MatchRepository& repository,
                                       const ExecutionPolicy& policy);

}  // namespace scoresheet::summaries
