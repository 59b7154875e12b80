#include "engine/core/additive.h"

#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"

namespace scoresheet {

absl::StatusOr<const Ruleset*> DefaultRuleset(const Registry& registry, const v1::MatchSpec& spec) {
  ASSIGN_OR_RETURN(const Ruleset* newest, registry.Find(spec.game()));
  const auto* additive = dynamic_cast<const AdditiveRuleset*>(newest);
  if (additive == nullptr) return newest;
  ASSIGN_OR_RETURN(const MessagePtr setup,
                   ReadPayload(spec.setup(), *newest->info().setup, "setup", limits::kSetupBytes));
  ASSIGN_OR_RETURN(const MessagePtr profile, WholeProfile(*newest, spec.profile()));
  return registry.Find(spec.game(), additive->OldestVersionFor(*setup, *profile));
}

}  // namespace scoresheet
