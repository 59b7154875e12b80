#pragma once

#include "services/log/attempts.h"
#include "services/matches/people/erasure_log.h"
#include "services/matches/service_context.h"
#include "services/rules/script_registry.h"

namespace scoresheet {

void RegisterAuditService(ServiceContext& context, Attempts& attempts,
                          const ScriptRegistry& scripts, ErasureLog& erasures);

}  // namespace scoresheet
