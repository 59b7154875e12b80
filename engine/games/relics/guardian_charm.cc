#include <fmt/core.h>

#include "engine/games/relics/battle.h"
#include "engine/games/relics/relic.h"

namespace scoresheet::relics {
namespace {

class Charm final : public Relic {
 public:
  Info info() const override { return {"guardian_charm", "Guardian Charm", 2}; }

  void SetDefaults(v1::Profile& profile) const override {
    profile.mutable_guardian_charm()->set_def_percent(20);
  }

  void Validate(ProblemList& problems) const override {
    problems.CheckRange("guardian_charm.def_percent", 0, kMaxPercentPerStack);
  }

  void OnBattleStart(Battle& battle, int64_t stacks) const override {
    Fighter* weakest = nullptr;
    for (Fighter& ally : battle.party()) {
      if (ally.alive() && (weakest == nullptr || ally.hp < weakest->hp)) weakest = &ally;
    }
    if (weakest == nullptr) return;

    const int64_t percent = battle.profile().guardian_charm().def_percent() * stacks;
    weakest->buffs.def = std::min(PercentOf(percent, weakest->def), kMaxBoost);
    battle.Emit([&] { return Acted(stacks, *weakest, weakest->buffs.def); });
  }

  std::string Describe(const v1::Profile& profile, int64_t stacks) const override {
    return fmt::format(
        "At battle start, the living ally with the least HP gains {}% of its def for the battle.",
        profile.guardian_charm().def_percent() * stacks);
  }

  std::string Narrate(const Effect& effect) const override {
    return fmt::format("Guardian Charm gives {} {} more def for this battle.", effect.target,
                       effect.value);
  }
};

}  // namespace

const Relic& GuardianCharm() {
  static const Charm kRelic;
  return kRelic;
}

}  // namespace scoresheet::relics
