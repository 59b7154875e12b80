#include "services/matches/caches.h"

#include <algorithm>

#include "engine/core/limits.h"

namespace scoresheet {
namespace {

size_t SizeOfStates(const MatchCaches::States& states) {
  size_t bytes = 0;
  for (const auto& state : states) bytes += sizeof(*state) + state->snapshot.capacity();
  return bytes;
}

size_t SizeOfTail(const MatchTail& tail) {
  size_t bytes = tail.match.header.SpaceUsedLong();
  for (const ChainedEvent& next : tail.events) bytes += sizeof(next) + next.event.body.size();
  return bytes;
}

size_t SizeOfStep(const Step& step) {
  size_t bytes = step.event.body.size() + step.description.size();
  for (const Effect& effect : step.effects) bytes += sizeof(effect) + effect.Bytes();
  return bytes;
}

}  // namespace

MatchCaches::MatchCaches()
    : states(64 * limits::kMiB, SizeOfStates),
      without_secrets(4 * limits::kMiB, [](const LogPosition&) { return size_t{0}; }),
      tails(8 * limits::kMiB, SizeOfTail),
      steps(16 * limits::kMiB, SizeOfStep),
      presented(8 * limits::kMiB, [](const v1::Event& event) { return event.SpaceUsedLong(); }) {}

std::shared_ptr<const CachedState> MatchCaches::FindState(const std::string& match,
                                                          const Bytes32& chain) {
  const auto is_this = [&chain](const auto& state) { return state->position.chain == chain; };
  const auto kept = states.Find(match);
  if (kept == nullptr) return nullptr;
  const auto found = std::ranges::find_if(*kept, is_this);
  return found == kept->end() ? nullptr : *found;
}

void MatchCaches::AddState(const std::string& match, const Fold& fold, const Bytes32& chain) {
  // The latest, and those in which each of two seats may retry its last move.
  constexpr size_t kStatesPerMatch = 3;
  if (FindState(match, chain)) return;

  CachedState state{{fold.tally().events(), chain}, fold.turn(), fold.digest(), fold.Snapshot()};
  state.snapshot.shrink_to_fit();
  const auto added = std::make_shared<const CachedState>(std::move(state));
  states.Update(match, [&added](const States* kept) {
    States next = kept == nullptr ? States() : *kept;
    if (next.size() == kStatesPerMatch) next.erase(next.begin());
    next.push_back(added);
    return next;
  });
}

}  // namespace scoresheet
