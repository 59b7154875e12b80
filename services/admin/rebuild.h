#pragma once

#include <memory>

#include "scoresheet/v1/admin_service.pb.h"
#include "services/base/paging.h"
#include "services/telemetry/summaries/summariser.h"

namespace scoresheet {

// Makes the summaries and the index again from the log, a step to a page.
std::unique_ptr<Pager<v1::RebuildResponse>> PageRebuild(Summariser& summariser,
                                                        const v1::RebuildRequest& request);

}  // namespace scoresheet
