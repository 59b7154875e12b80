#include "engine/games/runes/tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "engine/core/profile.h"
#include "engine/games/runes/rune.h"
#include "google/protobuf/text_format.h"

namespace scoresheet::runes {
namespace {

constexpr char kDefaults[] = R"(
  lives: 3  gold: 0  slots: 3
  dungeon {
    floors: 10
    rows           { base: 8  hundredths_per_floor: 100  limit: 20 }
    columns        { base: 8  hundredths_per_floor: 100  limit: 30 }
    monsters       { base: 5  hundredths_per_floor: 250  limit: 4096 }
    monster_damage { base: 1  hundredths_per_floor: 50   limit: 9 }
    max_monster_percent: 30  gold_per_tile: 1  gold_per_floor: 10
  }
  shop {
    offers: 3  replace_percent: 50
    potion_cost: 30  potion_lives: 1  shield_cost: 40  reroll_cost: 50  reroll_step: 25
  }
  hardy         { cost: 35   lives: 1 }
  shield_bearer { cost: 40   shields: 1 }
  iron_skin     { cost: 55   reduction_percent: 25 }
  undying       { cost: 150  tiles: 50  lives: 1 }
  stone_skin    { cost: 40   reduction: 1 }
  lucky_charm   { cost: 60   chance_percent: 20 }
  second_chance { cost: 125  lives: 1 }
)";

struct Range {
  std::string_view path;
  int64_t low;
  int64_t high;
};

constexpr int64_t kMaxCost = 1'000'000;

constexpr Range kRanges[] = {
    {"lives", 1, kMaxStartingLives},
    {"gold", 0, kMaxStartingGold},
    {"slots", 1, kMaxRunes},
    {"dungeon.floors", 1, kMaxFloors},
    {"dungeon.max_monster_percent", 0, 99},  // So that a tile is left for the safe centre.
    {"dungeon.gold_per_tile", 0, 1'000},
    {"dungeon.gold_per_floor", 0, 10'000},
    {"shop.offers", 0, kRunes.size()},
    {"shop.potion_cost", 0, kMaxCost},
    {"shop.potion_lives", 1, 100},
    {"shop.shield_cost", 0, kMaxCost},
    {"shop.reroll_cost", 0, kMaxCost},
    {"shop.reroll_step", 0, kMaxCost},
    {"shop.replace_percent", 0, 1'000},
    {"hardy.cost", 0, kMaxCost},
    {"hardy.lives", 0, 100},
    {"shield_bearer.cost", 0, kMaxCost},
    {"shield_bearer.shields", 0, 100},
    {"iron_skin.cost", 0, kMaxCost},
    {"iron_skin.reduction_percent", 0, 100},
    {"undying.cost", 0, kMaxCost},
    {"undying.tiles", 1, 1'000'000},
    {"undying.lives", 0, 100},
    {"stone_skin.cost", 0, kMaxCost},
    {"stone_skin.reduction", 0, 100},
    {"lucky_charm.cost", 0, kMaxCost},
    {"lucky_charm.chance_percent", 0, 100},
    {"second_chance.cost", 0, kMaxCost},
    {"second_chance.lives", 1, 100},
};

constexpr Range kGrowthRanges[] = {
    {"dungeon.rows", 1, kMaxSide},
    {"dungeon.columns", 1, kMaxSide},
    {"dungeon.monsters", 0, kMaxTiles},
    {"dungeon.monster_damage", 1, kMaxMonsterDamage},
};

int32_t OnFloor(const v1::Growth& growth, int32_t floor) {
  return std::min(growth.base() + floor * growth.hundredths_per_floor() / 100, growth.limit());
}

}  // namespace

const v1::Profile& DefaultProfile() {
  static const v1::Profile kProfile = [] {
    v1::Profile profile;
    if (!google::protobuf::TextFormat::ParseFromString(kDefaults, &profile)) std::abort();
    return profile;
  }();
  return kProfile;
}

std::vector<scoresheet::v1::Problem> FindProblems(const v1::Profile& profile) {
  ProblemList problems(profile);
  for (const auto& [path, low, high] : kRanges) problems.CheckRange(path, low, high);
  for (const auto& [path, low, high] : kGrowthRanges) {
    problems.CheckRange(fmt::format("{}.base", path), low, high);
    problems.CheckRange(fmt::format("{}.hundredths_per_floor", path), 0, 100 * high);
    problems.CheckRange(fmt::format("{}.limit", path), low, high);
  }
  return problems.Take();
}

FloorPlan PlanFloor(const v1::Dungeon& dungeon, int32_t floor) {
  const int32_t rows = OnFloor(dungeon.rows(), floor);
  const int32_t columns = OnFloor(dungeon.columns(), floor);
  const int32_t room = rows * columns * dungeon.max_monster_percent() / 100;
  return {.rows = rows,
          .columns = columns,
          .monsters = std::min(OnFloor(dungeon.monsters(), floor), room),
          .top_damage = OnFloor(dungeon.monster_damage(), floor)};
}

}  // namespace scoresheet::runes
