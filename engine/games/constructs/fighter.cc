#include "engine/games/constructs/fighter.h"

#include <algorithm>
#include <cstdlib>

namespace scoresheet::constructs {

Fighter Fighter::Dressed(const Stats& stats, const Bag& outfit, const ByColour& team_colours,
                         const Profile& profile) {
  Fighter fighter{.stats = stats};
  std::array<int32_t, kBoosts.size()> bonuses{};
  for (const Item item : outfit) {
    if (item->castable()) {
      fighter.skills.push_back({item});
    } else {
      bonuses[static_cast<size_t>(item->boost)] +=
          SpecBonus(profile, item, ThresholdsReached(profile, item, team_colours));
    }
  }
  const auto [damage, speed, life] = bonuses;
  fighter.damage_bonus = damage;
  fighter.stats.speed = PercentOf(stats.speed, 100 + speed);
  fighter.life = fighter.stats.life = PercentOf(stats.life, 100 + life);
  return fighter;
}

bool Fighter::Has(StatusKind kind) const {
  return std::ranges::find(statuses, kind, &Status::kind) != statuses.end();
}

int64_t Fighter::Total(StatusKind kind, Colour colour) const {
  int64_t total = 0;
  for (const Status& status : statuses) {
    if (status.kind == kind && (status.colour == kPlain || status.colour == colour)) {
      total += status.amount;
    }
  }
  return total;
}

int32_t Fighter::Modified(int64_t amount, StatusKind kind, const Profile& profile,
                          Colour colour) const {
  return PercentOf(amount, std::max<int64_t>(profile.floor_percent(), 100 + Total(kind, colour)));
}

int32_t Fighter::Power(Colour colour) const {
  if (colour != kPlain) return stats.power[colour];
  const auto [red, green, blue] = stats.power;
  return static_cast<int32_t>((int64_t{red} + green + blue) / 3);
}

std::string_view Fighter::Hindrance(Item skill, int32_t turn) const {
  if (!alive()) return "has fallen";
  if (Has(StatusKind::kBanish)) return "is banished";
  if (Has(StatusKind::kStun)) return "is stunned";
  for (const Status& status : statuses) {
    if (status.kind == StatusKind::kSeal && Contains(skill->blend, status.colour)) {
      return status.colour == kRed ? "cannot use red skills" : "cannot use blue skills";
    }
  }
  for (const WornSkill& worn : skills) {
    if (worn.item == skill) return worn.ready_turn <= turn ? "" : "has that skill on cooldown";
  }
  return "does not wear that skill";
}

bool Fighter::valid() const {
  const auto castable = [](Item item) { return item.valid() && item->castable(); };
  const auto bounded = [](int64_t amount) { return std::abs(amount) <= kMaxAmount; };
  const auto sound_skill = [&](const WornSkill& worn) {
    return castable(worn.item) && bounded(worn.ready_turn);
  };
  const auto sound_status = [&](const Status& status) {
    return status.kind <= StatusKind::kElectrify && status.colour <= kPlain &&
           castable(status.source) && status.owner < kConstructs && bounded(status.amount) &&
           status.turns > 0;
  };
  return life >= 0 && life <= MaxLife() && bounded(damage_bonus) &&
         std::ranges::all_of(skills, sound_skill) && std::ranges::all_of(statuses, sound_status) &&
         (!order || (castable(order->skill) && order->target < kConstructs));
}

}  // namespace scoresheet::constructs
