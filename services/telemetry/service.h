#pragma once

#include "services/matches/service_context.h"
#include "services/telemetry/summaries/summariser.h"

namespace scoresheet {

void RegisterTelemetryService(ServiceContext& context, Summariser& summariser,
                              bool summarise_in_background);

}  // namespace scoresheet
