#include <fmt/core.h>

#include "engine/games/relics/battle.h"
#include "engine/games/relics/effects.h"
#include "engine/games/relics/relic.h"

namespace scoresheet::relics {
namespace {

// Why a held Prism did not act on an attack. Where several apply, the first is given.
constexpr std::string_view kWasDodged = "dodged";
constexpr std::string_view kKillingBlow = "killing_blow";
constexpr std::string_view kNotBelowThreshold = "not_below_threshold";
constexpr std::string_view kOnCooldown = "cooldown";

int64_t CooldownTurns(const v1::SafeguardPrism& tuning, int64_t stacks) {
  return tuning.cooldown_turns() + stacks / tuning.stacks_per_extra_turn();
}

class Prism final : public Relic {
 public:
  Info info() const override { return {"safeguard_prism", "Safeguard Prism", 2}; }

  void SetDefaults(v1::Profile& profile) const override {
    v1::SafeguardPrism& tuning = *profile.mutable_safeguard_prism();
    tuning.set_threshold_percent(60);
    tuning.set_shield_percent(15);
    tuning.set_mitigation_percent(12);
    tuning.set_cooldown_turns(5);
    tuning.set_stacks_per_extra_turn(5);
  }

  void Validate(ProblemList& problems) const override {
    problems.CheckRange("safeguard_prism.threshold_percent", 0, 100);
    problems.CheckRange("safeguard_prism.shield_percent", 0, kMaxPercentPerStack);
    problems.CheckRange("safeguard_prism.mitigation_percent", 0, kMaxPercentPerStack);
    problems.CheckRange("safeguard_prism.cooldown_turns", 0, kMaxBattleTurns);
    problems.CheckRange("safeguard_prism.stacks_per_extra_turn", 1, kMaxStartingStacks);
  }

  // Runs after a hit lands, so it cannot stop a killing blow.
  void OnDamageTaken(Battle& battle, int64_t stacks, const Hit& hit) const override {
    Fighter& ally = hit.target;
    if (!ally.alive()) {
      StaySilent(battle, stacks, ally, kKillingBlow);
    } else if (!ally.HpBelow(battle.profile().safeguard_prism().threshold_percent())) {
      StaySilent(battle, stacks, ally, kNotBelowThreshold);
    } else if (battle.turn() < ally.buffs.prism_ready_at_turn) {
      StaySilent(battle, stacks, ally, kOnCooldown);
    } else {
      Fire(battle, stacks, ally);
    }
  }

  void OnAttackDodged(Battle& battle, int64_t stacks, Fighter& ally) const override {
    StaySilent(battle, stacks, ally, kWasDodged);
  }

  void OnTurnStart(Battle& battle, int64_t /*stacks*/, Fighter& actor) const override {
    EndMitigation(battle, actor);
  }

  void OnBattleEnd(Battle& battle, int64_t /*stacks*/) const override {
    for (Fighter& ally : battle.party()) EndMitigation(battle, ally);
  }

  std::string Describe(const v1::Profile& profile, int64_t stacks) const override {
    const v1::SafeguardPrism& tuning = profile.safeguard_prism();
    return fmt::format(
        "An ally whom a hit leaves alive below {}% of max HP gains a shield of {}% of max HP, and "
        "{}% mitigation until its next turn. Each ally has its own cooldown of {}, plus 1 turn for "
        "every {}: {} at {}.",
        tuning.threshold_percent(), tuning.shield_percent() * stacks,
        tuning.mitigation_percent() * stacks, Counted(tuning.cooldown_turns(), "turn"),
        Counted(tuning.stacks_per_extra_turn(), "stack"),
        Counted(CooldownTurns(tuning, stacks), "turn"), Counted(stacks, "stack"));
  }

  std::string Narrate(const Effect& effect) const override {
    if (effect.kind == kind::kRelicBlocked) {
      return fmt::format("Safeguard Prism stays silent for {}: {}.", effect.target, Excuse(effect));
    }
    return fmt::format(
        "Safeguard Prism gives {}, at {} of {} HP, a shield of {} and {}% mitigation. It is ready "
        "again on battle turn {}.",
        effect.target, effect.Number("hp"), effect.Number("max_hp"), effect.value,
        effect.Number("mitigation_percent"), effect.Number("ready_at_turn"));
  }

 private:
  void Fire(Battle& battle, int64_t stacks, Fighter& ally) const {
    const v1::SafeguardPrism& tuning = battle.profile().safeguard_prism();
    const int64_t cooldown = CooldownTurns(tuning, stacks);
    const int64_t shield = ally.AddShield(
        std::max<int64_t>(1, PercentOf(tuning.shield_percent() * stacks, ally.max_hp)));
    ally.buffs.mitigation_percent = tuning.mitigation_percent() * stacks;  // Renewed, not added.
    ally.buffs.prism_ready_at_turn = battle.turn() + cooldown;

    battle.Emit([&] {
      return Acted(stacks, ally, shield,
                   {{"hp_threshold_percent", tuning.threshold_percent()},
                    {"hp", ally.hp},
                    {"max_hp", ally.max_hp},
                    {"mitigation_percent", ally.buffs.mitigation_percent},
                    {"cooldown_turns", cooldown},
                    {"battle_turn", battle.turn()},
                    {"ready_at_turn", ally.buffs.prism_ready_at_turn}});
    });
  }

  void StaySilent(Battle& battle, int64_t stacks, const Fighter& ally,
                  std::string_view reason) const {
    battle.Emit([&] {
      const int64_t threshold = battle.profile().safeguard_prism().threshold_percent();
      return Effect{.kind = kind::kRelicBlocked,
                    .source = std::string(info().id),
                    .target = ally.id,
                    .details = {{"reason", reason},
                                {"stacks", stacks},
                                {"hp_threshold_percent", threshold},
                                {"hp", ally.hp},
                                {"max_hp", ally.max_hp},
                                {"battle_turn", battle.turn()},
                                {"ready_at_turn", ally.buffs.prism_ready_at_turn}}};
    });
  }

  void EndMitigation(Battle& battle, Fighter& ally) const {
    if (ally.buffs.mitigation_percent == 0) return;
    battle.Emit([&] {
      return Effect{.kind = kind::kMitigationExpired,
                    .source = std::string(info().id),
                    .target = ally.id,
                    .value = ally.buffs.mitigation_percent};
    });
    ally.buffs.mitigation_percent = 0;
  }

  static std::string Excuse(const Effect& blocked) {
    const std::string_view reason = blocked.Text("reason");
    if (reason == kWasDodged) return "the attack was dodged";
    if (reason == kKillingBlow) return "it cannot stop a killing blow";
    if (reason == kOnCooldown) {
      return fmt::format("it is on cooldown until battle turn {}", blocked.Number("ready_at_turn"));
    }
    return fmt::format("{} of {} HP is not below {}%", blocked.Number("hp"),
                       blocked.Number("max_hp"), blocked.Number("hp_threshold_percent"));
  }
};

}  // namespace

const Relic& SafeguardPrism() {
  static const Prism kRelic;
  return kRelic;
}

}  // namespace scoresheet::relics
