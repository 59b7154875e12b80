#include "services/telemetry/walk.h"

#include "engine/core/status.h"
#include "services/matches/playback.h"

namespace scoresheet {

absl::Status WalkEffects(const Archive& archive, const MatchRecord& match,
                         const std::function<void(std::span<const Effect>, uint32_t turn)>& take) {
  std::vector<Effect> effects;
  ASSIGN_OR_RETURN(Playback playback, Playback::FromStart(archive, match, &effects));
  take(effects, 0);
  while (playback.events() < match.events) {
    effects.clear();
    RETURN_IF_ERROR(playback.Advance(match.events, &effects).status());
    take(effects, playback.fold().turn());
  }
  if (playback.fold().finished() != match.finished()) {
    return Damaged("match {} does not end where its record says", Quote(match.id));
  }
  return absl::OkStatus();
}

}  // namespace scoresheet
