// A new, playable match that starts as a copy of an old one's first turns.

#pragma once

#include "absl/status/statusor.h"
#include "scoresheet/v1/replay_service.pb.h"
#include "services/matches/write/draft.h"

namespace scoresheet {

// Creates the draft's match as the fork, or checks that it already is that fork.
absl::StatusOr<v1::ForkMatchResponse> DraftFork(Draft& draft, const v1::ForkMatchRequest& request);

}  // namespace scoresheet
