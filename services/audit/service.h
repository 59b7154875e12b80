#pragma once

#include "services/log/attempts.h"
#include "services/matches/people/erasure_log.h"
#include "services/matches/service_context.h"
#include "services/rules/script_registry.h"

namespace scoresheet {

// With `idle_ms`, a live match with no event for so long ends as abandoned.
void RegisterAuditService(ServiceContext& context, Attempts& attempts,
                          const ScriptRegistry& scripts, ErasureLog& erasures, int64_t idle_ms);

}  // namespace scoresheet
