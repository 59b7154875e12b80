#pragma once

#include "services/matches/service_context.h"

namespace scoresheet {

void RegisterReplayService(ServiceContext& context);

}  // namespace scoresheet
