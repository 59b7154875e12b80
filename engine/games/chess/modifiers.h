// What a profile makes of each piece.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/games/chess/bitboard.h"
#include "engine/games/chess/grants.h"

namespace scoresheet::chess {

// One hit point, and one attack before resistance.
inline constexpr int32_t kHpMilli = 1000;
inline constexpr int32_t kFullResistance = 1000;
inline constexpr int kFullRange = 7;

inline constexpr int kMostHpBonus = 10;
inline constexpr size_t kMostValuesOnAPiece = 12;

inline constexpr int kPieceHpBase = 2;
inline constexpr int kShortRangeBase = 3;
inline constexpr int kFirstBloodKingBonus = 2;

// All sources combined. The defaults are a plain piece's.
struct Traits {
  int32_t max_hp_milli = kHpMilli;
  int32_t damage_milli = kHpMilli;  // What it takes from one attack.
  uint8_t range = kFullRange;
  uint8_t directions = 0;    // Bit 0 is FORWARD, and so on in v1::Direction's order.
  Kind promotion = kNoKind;  // None leaves it to the player, and kPawn disables it.
  bool captures_own = false;
  bool uncapturable = false;

  bool operator==(const Traits&) const = default;

  static void Fields(auto& self, auto& visit) {
    visit(self.max_hp_milli, self.damage_milli, self.range, self.directions, self.promotion,
          self.captures_own, self.uncapturable);
  }
};

// Where a piece's extra steps lead, on an empty board.
Bitboard ExtraSteps(const Traits& traits, Color owner, Square from);

// Immutable. Every piece's traits are worked out in advance, so that a move only looks them up.
class Modifiers {
 public:
  // `profile` must have no errors.
  static std::shared_ptr<const Modifiers> From(const v1::Profile& profile);

  // Those of plain chess.
  static const std::shared_ptr<const Modifiers>& None();

  const Traits& Of(const Identity& piece) const { return traits_[IndexOf(piece)]; }

  const std::vector<Grant>& grants() const { return grants_; }
  bool plain() const { return grants_.empty() && !piece_hp_ && !short_range_ && !first_blood_; }
  bool piece_hp() const { return piece_hp_; }
  bool short_range() const { return short_range_; }
  bool first_blood() const { return first_blood_; }
  bool has_extra_steps() const { return has_extra_steps_; }

  int base_hp() const { return piece_hp_ ? kPieceHpBase : 1; }
  int base_range() const { return short_range_ ? kShortRangeBase : kFullRange; }

  // With the presets, and without `hp_bonus`.
  int PresetHp(Kind kind) const {
    return base_hp() + (first_blood_ && kind == kKing ? kFirstBloodKingBonus : 0);
  }

 private:
  explicit Modifiers(const v1::Profile& profile);

  static size_t IndexOf(const Identity& piece) {
    return (piece.id * kColors.size() + piece.color) * kKinds.size() + piece.kind - kPawn;
  }
  Traits Combine(const Identity& piece) const;

  std::vector<Grant> grants_;
  bool piece_hp_;
  bool short_range_;
  bool first_blood_;
  bool has_extra_steps_ = false;
  std::vector<Traits> traits_;
};

}  // namespace scoresheet::chess
