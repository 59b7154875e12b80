// A studio's own viewer: the HTML page with which the console draws one version of a game. The
// server only stores it. It is never served as a page, so it cannot run outside the console's
// frame.

#pragma once

#include <cstddef>

#include "absl/status/statusor.h"
#include "engine/core/limits.h"
#include "scoresheet/v1/rules_service.pb.h"
#include "services/matches/repository.h"

namespace scoresheet {

inline constexpr size_t kViewerPageBytes = 2 * limits::kMiB;

absl::StatusOr<v1::SetViewerPageResponse> SetViewerPage(const MatchRepository& repository,
                                                        const v1::SetViewerPageRequest& request);

absl::StatusOr<v1::GetViewerPageResponse> GetViewerPage(const MatchRepository& repository,
                                                        const v1::GetViewerPageRequest& request);

}  // namespace scoresheet
