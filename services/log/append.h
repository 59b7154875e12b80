// Live play: creating a match and logging its events, each safe to retry.

#pragma once

#include "absl/status/statusor.h"
#include "scoresheet/v1/log_service.pb.h"
#include "services/matches/write/draft.h"

namespace scoresheet {

absl::StatusOr<v1::CreateMatchResponse> DraftCreate(Draft& draft,
                                                    const v1::CreateMatchRequest& request);

// `response` may lie on an arena.
absl::Status DraftAppend(Draft& draft, const v1::AppendRequest& request,
                         v1::AppendResponse& response);

}  // namespace scoresheet
