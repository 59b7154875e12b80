// The calls of RulesService that are about a game and need no match.

#pragma once

#include "absl/status/statusor.h"
#include "engine/core/registry.h"
#include "engine/core/ruleset.h"
#include "scoresheet/v1/rules_service.pb.h"
#include "services/rules/script_registry.h"

namespace scoresheet {

v1::Ruleset PresentRuleset(const RulesetInfo& info, v1::PayloadForm form);

absl::StatusOr<v1::ListRulesetsResponse> ListRulesets(const ScriptRegistry& registry,
                                                      const v1::ListRulesetsRequest& request);

absl::StatusOr<v1::GetCatalogueResponse> GetCatalogue(const Registry& registry,
                                                      const v1::GetCatalogueRequest& request);

// The reply always fits a default gRPC client. If it leaves anything out, its last problem says so.
absl::StatusOr<v1::ValidateProfileResponse> ValidateProfile(
    const Registry& registry, const v1::ValidateProfileRequest& request);

}  // namespace scoresheet
