// What a patch would have done to the matches already played. Nothing is stored.

#pragma once

#include <memory>

#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/base/paging.h"
#include "services/matches/repository.h"

namespace scoresheet {

std::unique_ptr<Pager<v1::PreviewResponse>> PagePreview(const MatchRepository& repository,
                                                        v1::PreviewRequest request);

}  // namespace scoresheet
