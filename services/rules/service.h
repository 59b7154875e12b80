#pragma once

#include "services/matches/service_context.h"
#include "services/rules/script_registry.h"

namespace scoresheet {

void RegisterRulesService(ServiceContext& context, ScriptRegistry& games);
void RegisterLibraryService(ServiceContext& context);

}  // namespace scoresheet
