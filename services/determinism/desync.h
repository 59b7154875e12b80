#pragma once

#include "absl/status/statusor.h"
#include "scoresheet/v1/determinism_service.pb.h"
#include "services/matches/repository.h"

namespace scoresheet {

// Walks a match's reports to the first turn at which one is wrong. A report is only ever compared
// with what the viewer may read anyway, so a guess at a secret learns nothing here.
absl::StatusOr<v1::FindDesyncResponse> FindDesync(const MatchRepository& repository,
                                                  const v1::FindDesyncRequest& request);

}  // namespace scoresheet
