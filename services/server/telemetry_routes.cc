#include "services/base/routes.h"
#include "services/telemetry/effects.h"

namespace scoresheet {

absl::Status RouteTelemetry(Backend& backend, Routes& routes) {
  routes.Read<v1::ListEffectsRequest>(backend.repository, ListEffects);
  routes.Pages<v1::FollowEffectsRequest>(backend.repository, PageEffects);
  return absl::OkStatus();
}

}  // namespace scoresheet
