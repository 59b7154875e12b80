#pragma once

#include "services/admin/backup_policy.h"
#include "services/matches/people/erasure_log.h"
#include "services/matches/service_context.h"
#include "services/telemetry/summaries/summariser.h"

namespace scoresheet {

void RegisterAdminService(ServiceContext& context, Summariser& summariser, ErasureLog& erasures,
                          const BackupPolicy& policy);

}  // namespace scoresheet
