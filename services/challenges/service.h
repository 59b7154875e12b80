#pragma once

#include "services/matches/service_context.h"

namespace scoresheet {

void RegisterChallengeService(ServiceContext& context);

}  // namespace scoresheet
