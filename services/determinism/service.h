#pragma once

#include "services/matches/service_context.h"

namespace scoresheet {

void RegisterDeterminismService(ServiceContext& context);

}  // namespace scoresheet
