// One match's damage and healing. It knows no game: it reads the kinds and details that
// docs/reference/telemetry.md asks of any that has fighters.

#pragma once

#include "absl/status/statusor.h"
#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/matches/repository.h"

namespace scoresheet {

absl::StatusOr<v1::SummariseMatchResponse> SummariseMatch(const MatchRepository& repository,
                                                          const v1::SummariseMatchRequest& request);

}  // namespace scoresheet
