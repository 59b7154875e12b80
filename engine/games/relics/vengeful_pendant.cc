#include <fmt/core.h>

#include "engine/games/relics/battle.h"
#include "engine/games/relics/relic.h"

namespace scoresheet::relics {
namespace {

class Pendant final : public Relic {
 public:
  Info info() const override { return {"vengeful_pendant", "Vengeful Pendant", 2}; }

  void SetDefaults(v1::Profile& profile) const override {
    profile.mutable_vengeful_pendant()->set_damage_percent(15);
  }

  void Validate(ProblemList& problems) const override {
    problems.CheckRange("vengeful_pendant.damage_percent", 0, kMaxPercentPerStack);
  }

  // Answers a killing blow too, so the last ally and the last foe can fall together.
  void OnDamageTaken(Battle& battle, int64_t stacks, const Hit& hit) const override {
    const int64_t percent = battle.profile().vengeful_pendant().damage_percent() * stacks;
    Strike(battle, stacks, hit.attacker, std::max<int64_t>(1, PercentOf(percent, hit.damage)));
  }

  std::string Describe(const v1::Profile& profile, int64_t stacks) const override {
    return fmt::format(
        "A foe that hits an ally takes {}% of the damage, at least 1, even if a shield absorbs the "
        "hit or the ally falls.",
        profile.vengeful_pendant().damage_percent() * stacks);
  }

  std::string Narrate(const Effect& effect) const override {
    return fmt::format("Vengeful Pendant strikes back at {} for {}.", effect.target, effect.value);
  }
};

}  // namespace

const Relic& VengefulPendant() {
  static const Pendant kRelic;
  return kRelic;
}

}  // namespace scoresheet::relics
