#include "services/telemetry/retractions.h"

namespace scoresheet {

void Retractions::Add(std::span<const Effect> effects, uint32_t turn) {
  for (const Effect& effect : effects) {
    if (effect.retracts != 0) retractions_.push_back({.at = turn, .of = effect.retracts});
  }
}

UndoneTurns Retractions::Undone() const {
  UndoneTurns undone;
  for (size_t i = retractions_.size(); i-- > 0;) {
    const auto& last = retractions_[i];
    if (!undone.contains(last.at)) undone[last.of] = last.at;
  }
  return undone;
}

}  // namespace scoresheet
