#pragma once

#include "services/log/attempts.h"
#include "services/matches/service_context.h"

namespace scoresheet {

// With `idle_ms`, a live match in which nobody acts for so long ends as abandoned.
absl::Status RegisterLogService(ServiceContext& context, Attempts& attempts, int64_t idle_ms);

}  // namespace scoresheet
