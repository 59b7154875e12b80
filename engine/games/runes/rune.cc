#include "engine/games/runes/rune.h"

#include "engine/core/status.h"

namespace scoresheet::runes {

absl::StatusOr<Rune> FindRune(std::string_view id) {
  for (const RuneFacts& facts : kRunes) {
    if (facts.id == id) return facts.rune;
  }
  std::string ids;
  for (const RuneFacts& facts : kRunes) ids.append(ids.empty() ? "" : ", ").append(facts.id);
  return Invalid("there is no rune {}; the runes are {}", Quote(id), ids);
}

std::string RuneName(std::string_view id) {
  const absl::StatusOr<Rune> rune = FindRune(id);
  return rune.ok() ? std::string(FactsOf(*rune).name) : Quote(id);
}

int32_t CostOf(Rune rune, const v1::Profile& profile) {
  const std::array costs = {profile.hardy().cost(),        profile.shield_bearer().cost(),
                            profile.iron_skin().cost(),    profile.undying().cost(),
                            profile.stone_skin().cost(),   profile.lucky_charm().cost(),
                            profile.second_chance().cost()};
  static_assert(costs.size() == kRunes.size());  // And in the same order.
  return costs[static_cast<size_t>(rune)];
}

}  // namespace scoresheet::runes
