// How life is lost and gained, and how statuses come and go.

#include <fmt/core.h>

#include <algorithm>

#include "engine/games/constructs/combat.h"

namespace scoresheet::constructs {
namespace {

// Whether a status that lands now is too late for this turn, whose order is already settled.
bool MissesThisTurn(StatusKind kind, const Fighter& holder) {
  const bool disables =
      kind == StatusKind::kStun || kind == StatusKind::kBanish || kind == StatusKind::kSeal;
  return kind == StatusKind::kSpeed || (disables && !holder.order);
}

}  // namespace

void Combat::EndTurn() {
  for (uint32_t holder = 0; holder < kConstructs; ++holder) {
    // A copy, because a wound may use up a shield or fell its holder.
    for (const Status& status : std::vector(fighters_[holder].statuses)) {
      if (!fighters_[holder].alive()) break;
      const Blow tick{status.source, status.owner, holder, status.owner};
      if (status.kind == StatusKind::kRegen) Mend(tick, status.amount);
      if (status.kind == StatusKind::kWound) Hurt(tick, status.amount, status.colour);
      if (status.kind == StatusKind::kDrain) {
        const int32_t drained = Hurt(tick, status.amount, status.colour);
        if (drained > 0 && fighters_[status.owner].alive()) {
          Mend({status.source, status.owner, status.owner, status.owner}, drained);
        }
      }
    }
  }
  for (uint32_t holder = 0; holder < kConstructs; ++holder) {
    for (Status& status : fighters_[holder].statuses) --status.turns;
    Strip(holder, "expired", [](const Status& status) { return status.turns == 0; });
  }
}

int32_t Combat::Hurt(const Blow& blow, int64_t damage, Colour colour) {
  const Fighter& target = fighters_[blow.target];
  const int32_t amount = target.Modified(damage, StatusKind::kDamageTaken, profile_);
  if (!target.Has(StatusKind::kInvert)) return LoseLife(blow, amount, colour);
  GainLife(blow, amount);
  return 0;
}

void Combat::Mend(const Blow& blow, int64_t healing) {
  const Fighter& target = fighters_[blow.target];
  const int32_t amount = target.Modified(healing, StatusKind::kHealing, profile_);
  if (target.Has(StatusKind::kInvert)) {
    LoseLife(blow, amount, kPlain);
  } else {
    GainLife(blow, amount);
  }
}

int32_t Combat::LoseLife(const Blow& blow, int32_t amount, Colour colour) {
  Fighter& target = fighters_[blow.target];
  int32_t unshielded = amount;
  for (Status& status : target.statuses) {
    if (status.kind != StatusKind::kShield) continue;
    const int32_t held = std::min(status.amount, unshielded);
    status.amount -= held;
    unshielded -= held;
  }
  const int32_t spare_life = target.life - (target.Has(StatusKind::kSustain) ? 1 : 0);
  const int32_t lost = std::min(unshielded, spare_life);
  target.life -= lost;
  context_.Emit([&] {
    return DuelEffect("damage", blow.id(), blow.target, lost,
                      {{"by", blow.owner},
                       {"attacker", fmt::format("construct {}", blow.owner)},
                       {"colour", NameOf(colour)},
                       {"raw", amount},
                       {"absorbed", amount - unshielded},
                       {"sustained", target.alive() && lost < unshielded},
                       {"inverted", target.Has(StatusKind::kInvert)},
                       {"life", target.life}});
  });

  if (target.alive()) {
    Strip(blow.target, "broken", [](const Status& status) {
      return status.kind == StatusKind::kShield && status.amount == 0;
    });
    Absorb(blow.target, lost);
  } else {
    target.statuses.clear();
    context_.Emit([&] {
      return DuelEffect("fall", blow.id(), blow.target, 0, {{"by", blow.owner}});
    });
  }
  return lost;
}

void Combat::GainLife(const Blow& blow, int32_t amount) {
  Fighter& target = fighters_[blow.target];
  const int32_t gained = std::min(amount, target.MaxLife() - target.life);
  target.life += gained;
  context_.Emit([&] {
    return DuelEffect("heal", blow.id(), blow.target, gained,
                      {{"by", blow.owner},
                       {"raw", amount},
                       {"inverted", target.Has(StatusKind::kInvert)},
                       {"life", target.life}});
  });
}

void Combat::Absorb(uint32_t construct, int32_t life_lost) {
  Fighter& fighter = fighters_[construct];
  const int64_t gain = PercentOf(life_lost, fighter.Total(StatusKind::kAbsorb));
  if (gain == 0) return;
  for (int32_t& power : fighter.stats.power) {
    power = static_cast<int32_t>(std::min(power + gain, kMaxAmount));
  }
  context_.Emit(
      [&] { return DuelEffect("power", NameOf(StatusKind::kAbsorb), construct, gain, {}); });
}

// A status replaces one of its kind from the same skill, and stands beside any other.
void Combat::Afflict(const Blow& blow, Status status) {
  if (status.turns == 0) return;
  Fighter& holder = fighters_[blow.target];
  status.source = blow.skill;
  status.owner = blow.owner;
  context_.Emit([&] {
    return DuelEffect("status", blow.id(), blow.target, status.amount,
                      {{"by", blow.owner},
                       {"status", NameOf(status.kind)},
                       {"colour", NameOf(status.colour)},
                       {"turns", status.turns}});
  });
  if (MissesThisTurn(status.kind, holder)) ++status.turns;

  const int32_t old_max_life = holder.MaxLife();
  std::erase_if(holder.statuses, [&](const Status& old) {
    return old.kind == status.kind && old.rider == status.rider &&
           old.source->skill_number == status.source->skill_number;
  });
  holder.statuses.push_back(status);
  // Life rises with max life. It falls only as far as it must.
  const int32_t max_life = holder.MaxLife();
  holder.life = std::min(holder.life + std::max(0, max_life - old_max_life), max_life);
}

void Combat::Strip(uint32_t construct, std::string_view reason,
                   const std::function<bool(const Status&)>& ends) {
  Fighter& holder = fighters_[construct];
  for (const Status& status : holder.statuses) {
    if (!ends(status)) continue;
    context_.Emit([&] {
      return DuelEffect("status_ended", status.source->skill().id, construct, 0,
                        {{"status", NameOf(status.kind)}, {"reason", reason}});
    });
  }
  std::erase_if(holder.statuses, ends);
  holder.life = std::min(holder.life, holder.MaxLife());
}

}  // namespace scoresheet::constructs
