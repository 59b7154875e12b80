#include "services/telemetry/walk_effects.h"

#include "engine/core/status.h"
#include "services/matches/playback.h"

namespace scoresheet {

std::optional<Seat> ActorOf(const Event& event, const MatchRecord& match) {
  if (IsTimer(event.kind) && match.header.seats() > 1) return std::nullopt;
  return event.seat;
}

absl::StatusOr<Walked> WalkOnce(const MatchRepository& repository, const MatchRecord& match,
                                const UndoneTurns& undone, const EffectVisitor& visit) {
  Walked walked;
  std::vector<Effect> effects;
  ASSIGN_OR_RETURN(Playback playback, Playback::FromStart(repository, match, &effects));
  visit(effects, 0, 0);
  while (playback.events() < match.events) {
    effects.clear();
    ASSIGN_OR_RETURN(const Event* event, playback.Advance(match.events, &effects));
    const uint32_t turn = playback.fold().turn();
    if (event->kind == EventKind::kAction) ++walked.actions;
    if (IsTurn(event->kind) && undone.contains(turn)) effects.clear();
    walked.retractions.Add(effects, turn);
    visit(effects, turn, ActorOf(*event, match));
  }
  if (playback.fold().finished() != match.finished()) {
    return Damaged("match {} does not end where its record says", Quote(match.id));
  }
  return walked;
}

absl::StatusOr<uint32_t> WalkEffects(const MatchRepository& repository, const MatchRecord& match,
                                     const std::function<EffectVisitor()>& begin) {
  ASSIGN_OR_RETURN(const Walked first, WalkOnce(repository, match, {}, begin()));
  if (!first.retractions.empty()) {
    RETURN_IF_ERROR(WalkOnce(repository, match, first.retractions.Undone(), begin()).status());
  }
  return first.actions;
}

}  // namespace scoresheet
