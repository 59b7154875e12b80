#include <fmt/core.h>

#include "engine/games/relics/battle.h"
#include "engine/games/relics/relic.h"

namespace scoresheet::relics {
namespace {

class Cloak final : public Relic {
 public:
  Info info() const override { return {"threadbare_cloak", "Threadbare Cloak", 1}; }

  void SetDefaults(v1::Profile& profile) const override {
    profile.mutable_threadbare_cloak()->set_shield_percent(3);
  }

  void Validate(ProblemList& problems) const override {
    problems.CheckRange("threadbare_cloak.shield_percent", 0, kMaxPercentPerStack);
  }

  void OnBattleStart(Battle& battle, int64_t stacks) const override {
    const int64_t percent = battle.profile().threadbare_cloak().shield_percent() * stacks;
    for (Fighter& ally : battle.party()) {
      if (!ally.alive()) continue;
      const int64_t shield = ally.AddShield(PercentOf(percent, ally.max_hp));
      battle.Emit([&] { return Acted(stacks, ally, shield); });
    }
  }

  std::string Describe(const v1::Profile& profile, int64_t stacks) const override {
    return fmt::format("At battle start, each living ally gains a shield of {}% of max HP.",
                       profile.threadbare_cloak().shield_percent() * stacks);
  }

  std::string Narrate(const Effect& effect) const override {
    return fmt::format("Threadbare Cloak gives {} a shield of {}.", effect.target, effect.value);
  }
};

}  // namespace

const Relic& ThreadbareCloak() {
  static const Cloak kRelic;
  return kRelic;
}

}  // namespace scoresheet::relics
