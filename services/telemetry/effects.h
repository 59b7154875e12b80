// Effects are never stored. They are made again by folding the log, so they cannot disagree with
// it.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/base/paging.h"
#include "services/matches/repository.h"

namespace scoresheet {

absl::StatusOr<v1::ListEffectsResponse> ListEffects(const MatchRepository& repository,
                                                    const v1::ListEffectsRequest& request);

std::unique_ptr<Pager<v1::FollowEffectsResponse>> PageEffects(const MatchRepository& repository,
                                                              v1::FollowEffectsRequest request);

}  // namespace scoresheet
