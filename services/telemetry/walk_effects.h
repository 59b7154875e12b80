#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "absl/status/status.h"
#include "engine/core/effect.h"
#include "services/matches/repository.h"

namespace scoresheet {

// `actor` is the seat of the event that set the effects off, and 0 at the start.
using EffectVisitor = std::function<void(std::span<const Effect>, uint32_t turn, Seat actor)>;

// Folds the whole match, and gives `visit` the effects of its start and then of each event.
absl::Status WalkEffects(const MatchRepository& repository, const MatchRecord& match,
                         const EffectVisitor& visit);

}  // namespace scoresheet
