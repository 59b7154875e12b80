// The profile: its defaults, its ranges, and the numbers that it gives each item.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "engine/games/constructs/items.h"
#include "scoresheet/constructs/v1/profile.pb.h"

namespace scoresheet::v1 {
class Problem;
}

namespace scoresheet::constructs {

using Profile = v1::Profile;

inline constexpr int32_t kMaxStat = 100'000;
inline constexpr int64_t kMaxAmount = 1'000'000'000;

// Rounds down, and stays within 0 to kMaxAmount, so that no chain of bonuses can overflow.
constexpr int32_t PercentOf(int64_t amount, int64_t percent) {
  const auto bounded = [](int64_t value) { return std::clamp<int64_t>(value, 0, kMaxAmount); };
  return static_cast<int32_t>(bounded(bounded(amount) * bounded(percent) / 100));
}

const Profile& DefaultProfile();
std::vector<scoresheet::v1::Problem> FindProblems(const Profile& profile);

// A skill's or a hybrid's numbers at its tier. SkillTuning says what each means.
struct SkillNumbers {
  int32_t speed = 0;
  int32_t cooldown = 0;
  int32_t power = 0;
  int32_t spread = 0;
  int32_t percent = 0;
  int32_t turns = 0;
};

SkillNumbers NumbersOf(const Profile& profile, Item skill);

// The power of a damage hybrid's extra blow.
int32_t BonusPower(const Profile& profile, Item hybrid);

// The status that a speed or life hybrid adds to its skill.
struct Rider {
  StatusKind status;
  int32_t percent;  // Negative against an enemy.
  int32_t turns;
};

Rider RiderOf(const Profile& profile, Item hybrid);

std::array<int32_t, 3> Thresholds(const Profile& profile);

// How many thresholds every colour of `spec` has reached. A plain spec reaches none.
int ThresholdsReached(const Profile& profile, Item spec, const ByColour& team_colours);

// A percentage.
int32_t SpecBonus(const Profile& profile, Item spec, int thresholds_reached);

// For an item that shops sell.
int32_t PriceOf(const Profile& profile, Item item);

}  // namespace scoresheet::constructs
