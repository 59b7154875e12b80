// A profile, taken apart into single values. Play, validation and inspection all read this one
// list.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/games/chess/types.h"

namespace scoresheet::chess {

namespace v1 {
class Profile;
}

enum class Modifier : uint8_t {
  kHpBonus,
  kRangeBonus,
  kDirections,
  kCaptureFlags,
  kPromotion,
  kResistance,
};

// Each is both the field in a profile and the source of the modifier's effects.
inline constexpr std::array<std::string_view, 6> kModifierNames = {
    "hp_bonus",      "range_bonus", "directions",
    "capture_flags", "promotion",   "damage_resistance_permille"};

constexpr std::string_view NameOf(Modifier modifier) {
  return kModifierNames[static_cast<size_t>(modifier)];
}

inline constexpr std::string_view kPieceHp = "piece-hp";
inline constexpr std::string_view kShortRange = "short-range";
inline constexpr std::string_view kFirstBlood = "first-blood";
inline constexpr std::array kPresets = {kPieceHp, kShortRange, kFirstBlood};

// A piece as a profile sees it.
struct Identity {
  Square id = kNoSquare;
  Color color = kWhite;
  Kind kind = kNoKind;
};

// An entry of a profile, and whom it covers. One with a bad square, colour or piece covers nobody.
struct Entry {
  bool per_instance = false;
  int index = 0;
  Identity subject;

  bool Covers(const Identity& piece) const {
    if (per_instance) return subject.id != kNoSquare && subject.id == piece.id;
    return subject.kind != kNoKind && subject.kind == piece.kind && subject.color == piece.color;
  }

  std::string Path() const;  // "per_type[2]"
  std::string Name() const;  // "square a1", "white knights"
};

// One value of one entry. Each direction and each flag is a grant of its own.
struct Grant {
  Entry entry;
  Modifier modifier = Modifier::kHpBonus;
  int32_t value = 0;  // As in the message: a number, or an enum's.
  int element = 0;    // Its place among the entry's directions or flags.

  std::string Path() const;    // "per_type[2].directions[0]"
  std::string Value() const;   // "+3", "FORWARD", "0.5"
  std::string Phrase() const;  // "+3 HP", "steps FORWARD", "resistance 0.5"
};

// Per-instance grants come first.
std::vector<Grant> ReadGrants(const v1::Profile& profile);

// Thousandths as a decimal: "0.5", "4".
std::string Decimal(int64_t thousandths);

}  // namespace scoresheet::chess
