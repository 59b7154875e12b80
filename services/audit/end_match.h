// Endings that the server sends. It numbers its own events, so the referee's retries stay safe.

#pragma once

#include "scoresheet/v1/audit_service.pb.h"
#include "services/matches/write/recorder.h"

namespace scoresheet {

// Blocks until the ending is on disk.
absl::StatusOr<v1::EndMatchResponse> EndMatch(Recorder& recorder,
                                              const v1::EndMatchRequest& request);

}  // namespace scoresheet
