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
  switch (rune) {
    case Rune::kHardy:
      return profile.hardy().cost();
    case Rune::kShieldBearer:
      return profile.shield_bearer().cost();
    case Rune::kIronSkin:
      return profile.iron_skin().cost();
    case Rune::kUndying:
      return profile.undying().cost();
    case Rune::kStoneSkin:
      return profile.stone_skin().cost();
    case Rune::kLuckyCharm:
      return profile.lucky_charm().cost();
    case Rune::kSecondChance:
      return profile.second_chance().cost();
  }
  return 0;
}

}  // namespace scoresheet::runes
