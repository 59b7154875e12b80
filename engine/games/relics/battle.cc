#include "engine/games/relics/battle.h"

#include <algorithm>
#include <array>

#include "engine/games/relics/effects.h"

namespace scoresheet::relics {
namespace {

int64_t DamageAfterDefence(int64_t raw, const Fighter& target) {
  const int64_t resistance = (100 + target.total_def()) * (100 + target.buffs.mitigation_percent);
  return std::max<int64_t>(1, raw * 10'000 / resistance);
}

}  // namespace

std::string_view ResultText(BattleResult result) {
  if (result == BattleResult::kWon) return "won";
  return result == BattleResult::kPartyFell ? "party_fell" : "out_of_turns";
}

// Nobody has buffs here: `End` took the party's, and foes arrive without any.
void Battle::Begin(const Side& foes) {
  field_.foes = foes;
  ++field_.battle;
  field_.turn = 0;
  field_.actor = 0;
  SkipTheFallen();
  Emit([&] {
    return Effect{.kind = kind::kBattleStarted,
                  .source = "battle",
                  .value = field_.battle,
                  .details = {{"foes", foes.size()}}};
  });
  Signal(&Relic::OnBattleStart);
}

std::optional<BattleResult> Battle::Step(size_t target) {
  ++field_.turn;
  Fighter& actor = field_.acting();
  Signal(&Relic::OnTurnStart, actor);
  if (field_.ally_acts()) {
    PlayAlly(actor, field_.foes[target]);
  } else {
    PlayFoe(actor);
  }

  const std::optional<BattleResult> result = Result();
  if (result) {
    End(*result);
  } else {
    field_.actor = (field_.actor + 1) % field_.fighters();
    SkipTheFallen();
  }
  return result;
}

void Battle::Hurt(Fighter& target, const Blow& blow) {
  const int64_t absorbed = std::min(blow.damage, target.buffs.shield);
  const int64_t hp_lost = std::min(blow.damage - absorbed, target.hp);
  target.buffs.shield -= absorbed;
  target.hp -= hp_lost;

  Emit([&] {
    return Effect{.kind = kind::kDamage,
                  .source = std::string(blow.source),
                  .target = target.id,
                  .value = blow.damage,
                  .details = {{"raw", blow.raw},
                              {"mitigated", blow.raw - blow.damage},
                              {"absorbed", absorbed},
                              {"hp_lost", hp_lost},
                              {"overkill", blow.damage - absorbed - hp_lost},
                              {"crit", blow.crit},
                              {"hp", target.hp},
                              {"battle_turn", turn()}}};
  });
  if (target.alive()) return;
  Emit([&] {
    return Effect{.kind = kind::kFell, .source = std::string(blow.source), .target = target.id};
  });
}

void Battle::PlayAlly(Fighter& ally, Fighter& foe) {
  if (const std::optional<Hit> hit = Attack(ally, foe)) Signal(&Relic::OnAttackLanded, *hit);
}

void Battle::PlayFoe(Fighter& foe) {
  Fighter& ally = RollTarget(foe);
  if (const std::optional<Hit> hit = Attack(foe, ally)) {
    Signal(&Relic::OnDamageTaken, *hit);
  } else {
    Signal(&Relic::OnAttackDodged, ally);
  }
}

std::optional<Hit> Battle::Attack(Fighter& attacker, Fighter& target) {
  if (RollChance("dodge", target.dodge_percent, target, attacker)) {
    Emit([&] { return Effect{.kind = kind::kDodged, .source = attacker.id, .target = target.id}; });
    return std::nullopt;
  }
  const bool crit = RollChance("crit", attacker.crit_percent, attacker, target);
  const int64_t raw = attacker.atk * (crit ? profile_.crit_multiplier() : 1);
  const int64_t damage = DamageAfterDefence(raw, target);
  Hurt(target, {.source = attacker.id, .raw = raw, .damage = damage, .crit = crit});
  return Hit{attacker, target, damage};
}

Fighter& Battle::RollTarget(const Fighter& foe) {
  std::array<Fighter*, kMaxFightersPerSide> living{};
  uint32_t count = 0;
  for (Fighter& ally : field_.party) {
    if (ally.alive()) living[count++] = &ally;
  }
  if (count == 1) return *living[0];

  const uint32_t chosen = context_.random().Below("target", count);
  Emit([&] {
    return Effect{.kind = kind::kRoll,
                  .source = foe.id,
                  .target = living[chosen]->id,
                  .value = chosen + 1,
                  .details = {{"purpose", "target"}, {"sides", count}}};
  });
  return *living[chosen];
}

// `purpose` names the stream. A certainty, either way, draws nothing from it.
bool Battle::RollChance(std::string_view purpose, int64_t percent, const Fighter& roller,
                        const Fighter& opponent) {
  if (percent == 0 || percent == 100) return percent == 100;
  const int64_t roll = context_.random().Between(purpose, 1, 100);
  const bool success = roll <= percent;
  Emit([&] {
    return Effect{.kind = kind::kRoll,
                  .source = roller.id,
                  .target = opponent.id,
                  .value = roll,
                  .details = {{"purpose", purpose},
                              {"sides", 100},
                              {"chance_percent", percent},
                              {"success", success}}};
  });
  return success;
}

void Battle::SkipTheFallen() {
  while (!field_.acting().alive()) field_.actor = (field_.actor + 1) % field_.fighters();
}

// The party is looked at first, so that to die with the foes is to lose.
std::optional<BattleResult> Battle::Result() const {
  if (!AnyAlive(field_.party)) return BattleResult::kPartyFell;
  if (!AnyAlive(field_.foes)) return BattleResult::kWon;
  if (turn() >= profile_.max_battle_turns()) return BattleResult::kOutOfTurns;
  return std::nullopt;
}

void Battle::End(BattleResult result) {
  Emit([&] {
    return Effect{.kind = kind::kBattleEnded,
                  .source = "battle",
                  .value = field_.battle,
                  .details = {{"result", ResultText(result)}, {"battle_turns", turn()}}};
  });
  Signal(&Relic::OnBattleEnd);
  for (Fighter& ally : field_.party) {
    if (ally.buffs.shield > 0) {
      Emit([&] {
        return Effect{.kind = kind::kShieldExpired,
                      .source = "battle",
                      .target = ally.id,
                      .value = ally.buffs.shield};
      });
    }
    ally.buffs = {};
  }
  field_.actor = 0;
}

}  // namespace scoresheet::relics
