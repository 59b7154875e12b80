// The profile's defaults, and the ranges that keep every number of a run within 32 bits.

#pragma once

#include <cstdint>
#include <vector>

#include "scoresheet/runes/v1/profile.pb.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet::runes {

inline constexpr int32_t kMaxFloors = 100;
inline constexpr int32_t kMaxSide = 64;  // Rows or columns.
inline constexpr int32_t kMaxTiles = kMaxSide * kMaxSide;
inline constexpr int32_t kMaxMonsterDamage = 9;
inline constexpr int32_t kMaxRunes = 1'000;
inline constexpr int32_t kMaxStartingLives = 1'000'000;
inline constexpr int32_t kMaxStartingGold = 1'000'000'000;

const v1::Profile& DefaultProfile();

std::vector<scoresheet::v1::Problem> FindProblems(const v1::Profile& profile);

// What a floor drawn from the seed is made of. A player can work it out, so it is no secret.
struct FloorPlan {
  int32_t rows = 0;
  int32_t columns = 0;
  int32_t monsters = 0;
  int32_t top_damage = 0;
};

FloorPlan PlanFloor(const v1::Dungeon& dungeon, int32_t floor);

}  // namespace scoresheet::runes
