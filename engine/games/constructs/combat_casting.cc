// How a skill gets from its caster to its target, and what its row does there.

#include <fmt/core.h>

#include <algorithm>

#include "engine/games/constructs/combat.h"

namespace scoresheet::constructs {

Effect DuelEffect(std::string_view kind, std::string_view source, uint32_t construct, int64_t value,
                  std::vector<Detail> details) {
  uint32_t doer = construct;
  for (const Detail& detail : details) {
    if (detail.name == "caster" || detail.name == "by")
      doer = static_cast<uint32_t>(std::get<int64_t>(detail.value));
  }
  return {.kind = std::string(kind),
          .source = std::string(source),
          .target = fmt::format("construct {}", construct),
          .value = value,
          .details = std::move(details),
          .audience = Audience::Everyone(),
          .seat = SeatOf(doer)};
}

void Combat::Cast(uint32_t caster, int64_t speed) {
  Fighter& fighter = fighters_[caster];
  const Order order = *std::exchange(fighter.order, std::nullopt);
  const Skill& skill = order.skill->skill();

  std::string_view hindrance = fighter.Hindrance(order.skill, turn_);
  if (hindrance.empty() && !fighters_[order.target].targetable()) hindrance = "has lost its target";
  context_.Emit([&] {
    Effect effect = DuelEffect(hindrance.empty() ? "cast" : "fizzle", skill.id, order.target, speed,
                               {{"caster", caster}, {"item", order.skill->id}});
    if (skill.aim == Aim::kEnemyTeam) {
      effect.target = fmt::format("seat {}", Opponent(SeatOf(caster)));
    }
    if (!hindrance.empty()) effect.details.emplace_back("reason", hindrance);
    return effect;
  });
  if (!hindrance.empty()) return;

  for (WornSkill& worn : fighter.skills) {
    if (worn.item != order.skill) continue;
    worn.ready_turn = turn_ + 1 + NumbersOf(profile_, worn.item).cooldown;
  }
  if (skill.aim != Aim::kEnemyTeam)
    return Land(Redirect({order.skill, caster, order.target, caster}));
  for (const uint32_t enemy : ConstructsOf(Opponent(SeatOf(caster)))) {
    if (fighters_[enemy].targetable()) Land(Redirect({order.skill, caster, enemy, caster}));
  }
}

// A hostile skill may be intercepted, and then reflected, once each.
Combat::Blow Combat::Redirect(Blow blow) {
  const Skill& skill = blow.skill->skill();
  const auto turn_to = [&](uint32_t target, StatusKind by) {
    context_.Emit([&] {
      return DuelEffect("redirect", NameOf(by), target, 0,
                        {{"item", blow.skill->id}, {"from", blow.target}});
    });
    blow.target = target;
  };
  if (skill.aim == Aim::kEnemy && !fighters_[blow.target].Has(StatusKind::kIntercept)) {
    for (const uint32_t ally : ConstructsOf(SeatOf(blow.target))) {
      if (!fighters_[ally].targetable() || !fighters_[ally].Has(StatusKind::kIntercept)) continue;
      turn_to(ally, StatusKind::kIntercept);
      break;
    }
  }
  if (skill.hostile() && fighters_[blow.target].Has(StatusKind::kReflect)) {
    blow.owner = blow.target;
    turn_to(blow.caster, StatusKind::kReflect);
  }
  return blow;
}

void Combat::Land(const Blow& blow) {
  const Skill& skill = blow.skill->skill();
  const SkillNumbers numbers = NumbersOf(profile_, blow.skill);
  const Fighter& target = fighters_[blow.target];
  bool attack = false;
  for (const Step& step : skill.steps) {
    if (target.alive()) Perform(blow, step, numbers);
    attack |= step.verb == Step::kDamage;
  }
  if (blow.skill->kind == ItemKind::kHybrid && target.alive()) {
    PerformHybridRule(blow);
    attack |= skill.hostile() && blow.skill->boost == Boost::kDamage;
  }
  if (attack && blow.target != blow.caster) Retaliate(blow);
}

void Combat::Perform(const Blow& blow, const Step& step, const SkillNumbers& numbers) {
  const auto damage = [&] { return DamageOf(blow.caster, step.colour, numbers.power); };
  const auto aid = [&] {
    return PercentOf(fighters_[blow.caster].Power(step.colour), numbers.power);
  };
  const auto leave = [&](int32_t amount) {
    Afflict(blow, {.kind = step.status,
                   .colour = step.colour,
                   .debuff = blow.skill->skill().hostile(),
                   .amount = amount,
                   .turns = numbers.turns});
  };
  switch (step.verb) {
    case Step::kNothing:
      return;
    case Step::kDamage:
      Hurt(blow, Vary(blow, damage(), numbers.spread), step.colour);
      return;
    case Step::kHeal:
      return Mend(blow, aid());
    case Step::kStripBuffs:
      return Strip(blow.target, "stripped", [](const Status& status) { return !status.debuff; });
    case Step::kStripDebuffs:
      return Strip(blow.target, "stripped", [](const Status& status) { return status.debuff; });
    case Step::kShortenCooldowns:
      // Recharge spares every Recharge, or it would have no cooldown to speak of.
      for (WornSkill& worn : fighters_[blow.target].skills) {
        if (worn.item->skill_number == blow.skill->skill_number) continue;
        worn.ready_turn = std::max(0, worn.ready_turn - numbers.turns);
      }
      return context_.Emit(
          [&] { return DuelEffect("cooldown_cut", blow.id(), blow.target, numbers.turns, {}); });
    case Step::kMark:
      return leave(0);
    case Step::kRaise:
      return leave(numbers.percent);
    case Step::kLower:
      return leave(-numbers.percent);
    case Step::kCharge:
      return leave(step.status == StatusKind::kRegen || step.status == StatusKind::kShield
                       ? aid()
                       : damage());
  }
}

void Combat::PerformHybridRule(const Blow& blow) {
  const bool hostile = blow.skill->skill().hostile();
  const auto note = [&](int32_t value) {
    context_.Emit([&] {
      const auto rule = fmt::format("{}_{}", hostile ? "enemy" : "ally", NameOf(blow.skill->boost));
      return DuelEffect(effect_kind::kRelic, blow.skill->id, blow.target, value,
                        {{"seat", SeatOf(blow.caster)}, {"rule", rule}});
    });
  };

  if (blow.skill->boost != Boost::kDamage) {
    const Rider rider = RiderOf(profile_, blow.skill);
    note(std::abs(rider.percent));
    Afflict(blow, {.kind = rider.status,
                   .debuff = hostile,
                   .rider = true,
                   .amount = rider.percent,
                   .turns = rider.turns});
  } else if (hostile) {
    const v1::BonusDamage& rule = profile_.hybrids().enemy_damage();
    const int64_t roll = context_.random().Below("crit", 100);
    const bool crit = roll < rule.crit_chance();
    context_.Emit([&] {
      return DuelEffect("roll", "crit", blow.caster, roll,
                        {{"chance", rule.crit_chance()}, {"crit", crit}});
    });
    const int32_t damage =
        PercentOf(DamageOf(blow.caster, kPlain, BonusPower(profile_, blow.skill)),
                  crit ? rule.crit_percent() : 100);
    note(damage);
    Hurt(blow, damage, kPlain);
  } else {
    const int32_t healing =
        PercentOf(fighters_[blow.caster].MaxLife(), profile_.hybrids().ally_damage().percent());
    note(healing);
    Mend(blow, healing);
  }
}

// A construct that fell has no statuses left, so it does not hit back. Nor is a hit back an attack.
void Combat::Retaliate(const Blow& blow) {
  for (const Status& status : fighters_[blow.target].statuses) {
    if (!fighters_[blow.caster].alive()) return;
    const Blow back{status.source, blow.target, blow.caster, blow.target};
    if (status.kind == StatusKind::kCounter) Hurt(back, status.amount, status.colour);
    if (status.kind == StatusKind::kElectrify) {
      Afflict(back, {.kind = StatusKind::kWound,
                     .colour = status.colour,
                     .debuff = true,
                     .amount = status.amount,
                     .turns = NumbersOf(profile_, status.source).turns});
    }
  }
}

int32_t Combat::DamageOf(uint32_t caster, Colour colour, int32_t power) const {
  const Fighter& fighter = fighters_[caster];
  const int32_t damage =
      PercentOf(PercentOf(fighter.Power(colour), power), 100 + fighter.damage_bonus);
  return fighter.Modified(damage, StatusKind::kDamageDealt, profile_, colour);
}

int32_t Combat::Vary(const Blow& blow, int32_t damage, int32_t spread) {
  if (spread == 0) return damage;
  const int64_t roll = context_.random().Between("spread", 100 - spread, 100 + spread);
  context_.Emit([&] {
    return DuelEffect("roll", "spread", blow.caster, roll,
                      {{"low", 100 - spread}, {"high", 100 + spread}});
  });
  return PercentOf(damage, roll);
}

}  // namespace scoresheet::constructs
