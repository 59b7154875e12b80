#include <fmt/core.h>

#include "engine/games/relics/battle.h"
#include "engine/games/relics/relic.h"

namespace scoresheet::relics {
namespace {

class Bell final : public Relic {
 public:
  Info info() const override { return {"echo_bell", "Echo Bell", 2}; }

  void SetDefaults(v1::Profile& profile) const override {
    profile.mutable_echo_bell()->set_damage_percent(15);
  }

  void Validate(ProblemList& problems) const override {
    problems.CheckRange("echo_bell.damage_percent", 0, kMaxPercentPerStack);
  }

  // A first attack that kills spends the echo, with no target left for it.
  void OnAttackLanded(Battle& battle, int64_t stacks, const Hit& hit) const override {
    if (hit.attacker.buffs.echo_spent) return;
    hit.attacker.buffs.echo_spent = true;
    if (!hit.target.alive()) return;

    const int64_t percent = battle.profile().echo_bell().damage_percent() * stacks;
    Strike(battle, stacks, hit.target, PercentOf(percent, hit.damage));
  }

  std::string Describe(const v1::Profile& profile, int64_t stacks) const override {
    return fmt::format("Each ally's first landed attack of a battle repeats for {}% of its damage.",
                       profile.echo_bell().damage_percent() * stacks);
  }

  std::string Narrate(const Effect& effect) const override {
    return fmt::format("Echo Bell repeats the attack on {} for {}.", effect.target, effect.value);
  }
};

}  // namespace

const Relic& EchoBell() {
  static const Bell kRelic;
  return kRelic;
}

}  // namespace scoresheet::relics
