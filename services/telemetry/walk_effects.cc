#include "services/telemetry/walk_effects.h"

#include "engine/core/status.h"
#include "services/matches/playback.h"

namespace scoresheet {

absl::Status WalkEffects(const MatchRepository& repository, const MatchRecord& match,
                         const EffectVisitor& visit) {
  std::vector<Effect> effects;
  ASSIGN_OR_RETURN(Playback playback, Playback::FromStart(repository, match, &effects));
  visit(effects, 0, 0);
  while (playback.events() < match.events) {
    effects.clear();
    ASSIGN_OR_RETURN(const Event* event, playback.Advance(match.events, &effects));
    visit(effects, playback.fold().turn(), event->seat);
  }
  if (playback.fold().finished() != match.finished()) {
    return Damaged("match {} does not end where its record says", Quote(match.id));
  }
  return absl::OkStatus();
}

}  // namespace scoresheet
