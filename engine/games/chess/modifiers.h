// What a profile makes of each piece.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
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

  // These came with version 2, and so are not among `Fields`.
  uint8_t aura_radius = 0;  // Of its widest aura.
  uint16_t customs = 0;     // A bit for each of Modifiers::customs.
  uint64_t abilities = 0;   // A hash of its auras and custom modifiers, or 0 for none.

  bool operator==(const Traits&) const = default;

  static void Fields(auto& self, auto& visit) {
    visit(self.max_hp_milli, self.damage_milli, self.range, self.directions, self.promotion,
          self.captures_own, self.uncapturable);
  }
};

// Where a piece's extra steps lead, on an empty board.
Bitboard ExtraSteps(const Traits& traits, Color owner, Square from);

// A value that a piece has for now: from the aura of the piece on `giver`, or from `custom`.
struct Loan {
  const Grant* grant = nullptr;
  Square giver = kNoSquare;
  const Custom* custom = nullptr;
  int turns_left = 0;
};

// Immutable. Every piece's own traits are worked out in advance, so that a move only looks them up.
class Modifiers {
 public:
  // `profile` must have no errors.
  static std::shared_ptr<const Modifiers> From(const v1::Profile& profile);

  // Those of plain chess.
  static const std::shared_ptr<const Modifiers>& None();

  Modifiers(const Modifiers&) = delete;
  Modifiers& operator=(const Modifiers&) = delete;

  const Traits& Of(const Identity& piece) const { return traits_[IndexOf(piece)]; }
  Traits Combine(const Identity& piece, std::span<const Loan> loans = {}) const;

  // The values of a piece's auras. It must have an `aura_radius`.
  const std::vector<const Grant*>& AurasOf(const Identity& piece) const {
    return auras_[IndexOf(piece)];
  }

  const std::vector<Grant>& grants() const { return grants_; }
  const std::vector<Custom>& customs() const { return customs_; }
  const Custom* FindCustom(uint64_t key) const;

  // Each preset's layer, if it is in force.
  const std::optional<Layer>& piece_hp() const { return piece_hp_; }
  const std::optional<Layer>& short_range() const { return short_range_; }
  const std::optional<Layer>& first_blood() const { return first_blood_; }

  bool plain() const {
    return grants_.empty() && customs_.empty() && !piece_hp_ && !short_range_ && !first_blood_;
  }
  // Whether a piece's traits depend on where the others stand, or on what has happened.
  bool lends() const { return !auras_.empty() || !customs_.empty(); }
  bool lends_range() const { return lends_range_; }
  bool lends_steps() const { return lends_steps_; }

  // Whether a pawn's move or a wound may be undone, by an extra step or by healing.
  bool reversible() const { return reversible_; }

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
  void AddAbility(const Grant& grant, Traits& traits) const;

  std::vector<Grant> grants_;
  std::vector<Custom> customs_;
  std::optional<Layer> piece_hp_;
  std::optional<Layer> short_range_;
  std::optional<Layer> first_blood_;
  bool lends_range_ = false;
  bool lends_steps_ = false;
  bool reversible_ = false;
  std::vector<Traits> traits_;
  std::vector<std::vector<const Grant*>> auras_;  // Empty if no piece has one.
};

}  // namespace scoresheet::chess
