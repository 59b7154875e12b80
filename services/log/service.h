#pragma once

#include "services/log/attempts.h"
#include "services/matches/service_context.h"

namespace scoresheet {

absl::Status RegisterLogService(ServiceContext& context, Attempts& attempts);

}  // namespace scoresheet
