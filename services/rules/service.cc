#include "services/base/routes.h"
#include "services/replay/lookup.h"
#include "services/rules/rules.h"

namespace scoresheet {

absl::Status RouteRules(Backend& backend, Routes& routes) {
  routes.Read<v1::ListRulesetsRequest>(backend.games, ListRulesets);
  routes.Read<v1::AddRulesetRequest>(backend.games, &ScriptRegistry::AddRuleset);
  routes.Read<v1::GetScriptRequest>(backend.games, &ScriptRegistry::GetScript);
  routes.Read<v1::GetCatalogueRequest>(backend.games, GetCatalogue);
  routes.Read<v1::ValidateProfileRequest>(backend.games, ValidateProfile);
  routes.Read<v1::InspectRequest>(backend.repository, Inspect);
  return absl::OkStatus();
}

}  // namespace scoresheet
