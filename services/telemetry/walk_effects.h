#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "engine/core/effect.h"
#include "services/matches/repository.h"
#include "services/telemetry/retractions.h"

namespace scoresheet {

// `actor` is the seat of the event that set the effects off, and 0 at the start. A timer has none,
// unless there is only one seat.
using EffectVisitor =
    std::function<void(std::span<const Effect>, uint32_t turn, std::optional<Seat> actor)>;

// That seat, for an event of `match`.
std::optional<Seat> ActorOf(const Event& event, const MatchRecord& match);

// What one pass over a match tells of it.
struct Walked {
  uint32_t actions = 0;
  Retractions retractions;
};
absl::StatusOr<Walked> WalkOnce(const MatchRepository& repository, const MatchRecord& match,
                                const UndoneTurns& undone, const EffectVisitor& visit);

// Folds the whole match, and visits the effects of its start and then of each event, less those of
// turns that are undone. It returns how many actions the match has.
//
// Only the end of a match tells what is undone. So one that retracts a turn is folded twice, and
// `begin` is called before each pass: it must discard what was counted, and give the visitor.
absl::StatusOr<uint32_t> WalkEffects(const MatchRepository& repository, const MatchRecord& match,
                                     const std::function<EffectVisitor()>& begin);

}  // namespace scoresheet
