// The runes as data. What they do is in hero.cc, and their numbers are in the profile.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "scoresheet/runes/v1/profile.pb.h"

namespace scoresheet::runes {

// The numbers are part of snapshots and digests.
enum class Rune : uint8_t {
  kHardy = 0,
  kShieldBearer = 1,
  kIronSkin = 2,
  kUndying = 3,
  kStoneSkin = 4,
  kLuckyCharm = 5,
  kSecondChance = 6,
};

struct RuneFacts {
  Rune rune;
  std::string_view id;
  std::string_view name;
  std::string_view category;
  std::string_view rarity;
  std::string_view trigger;
  bool stacks;
};

// clang-format off
inline constexpr std::array<RuneFacts, 7> kRunes = {{
    {Rune::kHardy,        "hardy",         "Hardy",         "defense", "common",    "passive",     true},
    {Rune::kShieldBearer, "shield-bearer", "Shield Bearer", "defense", "common",    "floor-start", true},
    {Rune::kIronSkin,     "iron-skin",     "Iron Skin",     "defense", "uncommon",  "damage",      false},
    {Rune::kUndying,      "undying",       "Undying",       "defense", "legendary", "reveal",      false},
    {Rune::kStoneSkin,    "stone-skin",    "Stone Skin",    "defense", "uncommon",  "damage",      true},
    {Rune::kLuckyCharm,   "lucky-charm",   "Lucky Charm",   "defense", "uncommon",  "damage",      false},
    {Rune::kSecondChance, "second-chance", "Second Chance", "defense", "rare",      "damage",      false},
}};
// clang-format on

constexpr const RuneFacts& FactsOf(Rune rune) { return kRunes[static_cast<size_t>(rune)]; }

// False for a number that only a damaged snapshot could hold.
constexpr bool IsRune(Rune rune) { return static_cast<size_t>(rune) < kRunes.size(); }

absl::StatusOr<Rune> FindRune(std::string_view id);

// The name of the rune with this id, or else the id, quoted.
std::string RuneName(std::string_view id);

int32_t CostOf(Rune rune, const v1::Profile& profile);

}  // namespace scoresheet::runes
