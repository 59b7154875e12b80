// One match, folded twice in step: as it was recorded, and under a patch.

#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "services/matches/repository.h"
#include "services/telemetry/preview/patch.h"
#include "services/telemetry/preview/shifts.h"

namespace scoresheet {

struct MatchComparison {
  std::optional<v1::Divergence> divergence;  // Empty if the patch changes nothing.
  SourceShifts shifts;
};

// Fails if the recorded match does not fold, or if the patch is invalid for every match.
absl::StatusOr<MatchComparison> CompareMatch(const MatchRepository& repository,
                                             const MatchRecord& match, const Patch& patch);

}  // namespace scoresheet
