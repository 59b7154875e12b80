// How a bot weighs a cast. It looks no further than the skill's row and the state before the turn.

#include <algorithm>
#include <cstdlib>

#include "engine/games/constructs/bot.h"

namespace scoresheet::constructs {
namespace {

// About what one construct's turn achieves.
constexpr int64_t kTurnWorth = 100;

bool Bears(const v1::ConstructState& construct, StatusKind kind) {
  return std::ranges::count(construct.statuses(), NameOf(kind), &v1::StatusState::status) > 0;
}

int64_t CountStatuses(const v1::ConstructState& construct, bool debuffs) {
  return std::ranges::count(construct.statuses(), debuffs, &v1::StatusState::debuff);
}

// The percentage of a construct's skills that have `colour` in them.
int64_t ShareOfSkills(const v1::ConstructState& construct, Colour colour) {
  if (colour == kPlain) return 100;
  int64_t coloured = 0;
  for (const v1::SkillState& skill : construct.skills()) {
    if (Contains(Item::Find(skill.item()).value_or(Item())->blend, colour)) ++coloured;
  }
  return 100 * coloured / std::max(1, construct.skills_size());
}

int64_t PercentHurt(const v1::ConstructState& construct) {
  return 100 - int64_t{100} * construct.life() / std::max(1, construct.max_life());
}

// For each turn that the status lasts.
int64_t WorthOfStatus(const Step& step, const SkillNumbers& numbers, const v1::ConstructState& on) {
  switch (step.status) {
    case StatusKind::kStun:
      return kTurnWorth * 3 / 4;
    case StatusKind::kBanish:
      return kTurnWorth * 3 / 4 - PercentHurt(on);  // It shelters an enemy that is about to fall.
    case StatusKind::kSeal:
      return ShareOfSkills(on, step.colour) * 3 / 4;
    case StatusKind::kReflect:
      return kTurnWorth / 3 + PercentHurt(on);
    case StatusKind::kSustain:
      return PercentHurt(on) * 3 / 2;
    case StatusKind::kIntercept:
      return kTurnWorth * 2 / 3 - PercentHurt(on);
    case StatusKind::kInvert:
      return Bears(on, StatusKind::kRegen) ? kTurnWorth : kTurnWorth / 3 - PercentHurt(on);
    case StatusKind::kSpeed:
      return numbers.percent / 3;
    case StatusKind::kHealing:
      return numbers.percent / 5;
    case StatusKind::kDamageDealt:
      return numbers.percent * ShareOfSkills(on, step.colour) / 100;
    case StatusKind::kAbsorb:
      return numbers.percent + PercentHurt(on) / 4;
    case StatusKind::kRegen:
      return std::min<int64_t>(numbers.power, 2 * PercentHurt(on));
    case StatusKind::kShield:
      return (numbers.power / 2 + PercentHurt(on)) / std::max(1, numbers.turns);
    case StatusKind::kDrain:
      return numbers.power * 3 / 2;
    case StatusKind::kWound:
    case StatusKind::kCounter:
    case StatusKind::kElectrify:
      return numbers.power;
    default:
      return numbers.percent * 2 / 3;
  }
}

int64_t WorthOfStep(const Step& step, const SkillNumbers& numbers, const v1::ConstructState& on) {
  const int64_t sign = Bears(on, StatusKind::kInvert) ? -1 : 1;
  switch (step.verb) {
    case Step::kNothing:
      return 0;
    case Step::kDamage:
      return sign * PercentOf(numbers.power, 100 + PercentHurt(on) / 2);  // Finish the weak.
    case Step::kHeal:
      return sign * std::min(numbers.power, on.max_life() - on.life());
    case Step::kStripBuffs:
      return CountStatuses(on, false) * kTurnWorth;
    case Step::kStripDebuffs:
      return CountStatuses(on, true) * kTurnWorth / 2;
    case Step::kShortenCooldowns:
      return numbers.turns * kTurnWorth / 10;
    default:
      return Bears(on, step.status) ? 0 : WorthOfStatus(step, numbers, on) * numbers.turns;
  }
}

int64_t WorthOnTarget(Item item, const SkillNumbers& numbers, const v1::ConstructState& on) {
  int64_t worth = item->kind == ItemKind::kHybrid ? kTurnWorth / 4 : 0;
  for (const Step& step : item->skill().steps) worth += WorthOfStep(step, numbers, on);
  return item->skill().hostile() && Bears(on, StatusKind::kReflect) ? -std::abs(worth) : worth;
}

}  // namespace

int64_t WorthOfCast(const v1::State& state, const v1::Cast& cast, const Profile& profile) {
  const Item item = Item::Find(cast.skill()).value_or(Item());
  const SkillNumbers numbers = NumbersOf(profile, item);
  const Seat seat = SeatOf(cast.construct());
  const auto team = [&](Seat of) -> const auto& {
    return state.teams(static_cast<int>(of)).constructs();
  };

  int64_t worth = 0;
  if (item->skill().aim == Aim::kEnemyTeam) {
    for (const v1::ConstructState& enemy : team(Opponent(seat))) {
      if (enemy.life() > 0) worth += WorthOnTarget(item, numbers, enemy);
    }
  } else {
    const uint32_t target = cast.has_target() ? cast.target() : cast.construct();
    worth =
        WorthOnTarget(item, numbers, team(SeatOf(target))[static_cast<int>(target % kTeamSize)]);
  }

  // Blows are best on one target, and anything else is wasted if an ally has just chosen it.
  for (const v1::ConstructState& ally : team(seat)) {
    if (!ally.has_choice() || ally.choice().target() != cast.target()) continue;
    if (item->skill().steps.front().verb == Step::kDamage) {
      worth += kTurnWorth / 5;
    } else if (ally.choice().skill() == cast.skill()) {
      worth /= 3;
    }
  }
  return worth;
}

}  // namespace scoresheet::constructs
