#include <fmt/core.h>

#include "engine/games/relics/battle.h"
#include "engine/games/relics/relic.h"

namespace scoresheet::relics {
namespace {

class Ember final : public Relic {
 public:
  Info info() const override { return {"ember_stone", "Ember Stone", 2}; }

  void SetDefaults(v1::Profile& profile) const override {
    v1::EmberStone& tuning = *profile.mutable_ember_stone();
    tuning.set_threshold_percent(25);
    tuning.set_atk_percent(50);
  }

  void Validate(ProblemList& problems) const override {
    problems.CheckRange("ember_stone.threshold_percent", 0, 100);
    problems.CheckRange("ember_stone.atk_percent", 0, kMaxPercentPerStack);
  }

  void OnDamageTaken(Battle& battle, int64_t stacks, const Hit& hit) const override {
    const v1::EmberStone& tuning = battle.profile().ember_stone();
    const Fighter& ally = hit.target;
    if (!ally.alive() || !hit.attacker.alive()) return;
    if (!ally.HpAtMost(tuning.threshold_percent())) return;

    Strike(battle, stacks, hit.attacker, PercentOf(tuning.atk_percent() * stacks, ally.atk));
  }

  std::string Describe(const v1::Profile& profile, int64_t stacks) const override {
    const v1::EmberStone& tuning = profile.ember_stone();
    return fmt::format(
        "A foe whose hit leaves an ally alive with at most {}% of max HP takes {}% of that ally's "
        "atk.",
        tuning.threshold_percent(), tuning.atk_percent() * stacks);
  }

  std::string Narrate(const Effect& effect) const override {
    return fmt::format("Ember Stone burns {} for {}.", effect.target, effect.value);
  }
};

}  // namespace

const Relic& EmberStone() {
  static const Ember kRelic;
  return kRelic;
}

}  // namespace scoresheet::relics
