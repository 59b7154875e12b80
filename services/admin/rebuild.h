#pragma once

#include <memory>

#include "scoresheet/v1/admin_service.pb.h"
#include "services/base/paging.h"
#include "services/telemetry/summaries/summariser.h"

namespace scoresheet {

// Rebuilds the summaries and the index from the log, one step for each page.
std::unique_ptr<Pager<v1::RebuildResponse>> PageRebuild(Summariser& summariser,
                                                        const v1::RebuildRequest& request);

}  // namespace scoresheet
