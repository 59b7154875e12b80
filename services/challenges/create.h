#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "scoresheet/v1/challenge_service.pb.h"
#include "services/matches/repository.h"

namespace scoresheet {

// Checks the terms, fills in their defaults, and blocks until they are on disk.
absl::StatusOr<v1::CreateChallengeResponse> StoreChallenge(const MatchRepository& repository,
                                                           const v1::Challenge& terms,
                                                           int64_t now_ms);

}  // namespace scoresheet
