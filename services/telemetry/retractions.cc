#include "services/telemetry/retractions.h"

namespace scoresheet {

void Retractions::Add(std::span<const Effect> effects, uint32_t turn) {
  for (const Effect& effect : effects) {
    if (effect.retracts != 0) retractions_.push_back({.at = turn, .of = effect.retracts});
  }
}

std::set<uint32_t> Retractions::UndoneTurns() const {
  std::set<uint32_t> undone;
  for (auto last = retractions_.rbegin(); last != retractions_.rend(); ++last) {
    if (!undone.contains(last->at)) undone.insert(last->of);
  }
  return undone;
}

}  // namespace scoresheet
