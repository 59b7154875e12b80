#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/core/bytes.h"
#include "engine/games/chess/bitboard.h"
#include "engine/games/chess/modifiers.h"
#include "engine/games/chess/types.h"

namespace scoresheet::chess {

// All that FEN says besides where the pieces stand.
struct Situation {
  Color to_move = kWhite;
  Bitboard castling_rooks = 0;    // The rooks that may still castle.
  Square en_passant = kNoSquare;  // Behind a pawn that just double-stepped, attackable or not.
  uint32_t quiet_half_moves = 0;  // The fifty-move count.
  uint32_t move_number = 1;
};

// A custom modifier's cooldown on a piece, or its grant to one.
struct Countdown {
  Square id = kNoSquare;
  uint64_t custom = 0;  // Its key.
  int turns = 0;        // How many of the coming turns it covers.

  static void Fields(auto& self, auto& visit) { visit(self.id, self.custom, self.turns); }
};

// What a piece's custom modifier did to one target.
struct Firing {
  const Custom* custom = nullptr;
  Identity owner;
  Square from = kNoSquare;  // Where the owner stands or fell.
  Square to = kNoSquare;    // Where the target stands. None if the cooldown held it back.
  int32_t value = 0;        // Thousandths healed or dealt, or turns granted.
  int32_t hp_milli = 0;     // The target's, once healed or hurt.
};

// The board between two moves. It plays the moves it is given; moves.h says which are legal.
// Each piece is known by its id, the square it started on, which its modifiers and wounds follow.
class Position {
 public:
  // An empty board. Add the pieces, then call Arrange.
  explicit Position(bool chess960 = false) : chess960_(chess960) {}
  void Add(Color color, Kind kind, Square square) { Put(color, kind, square, square); }

  // Leaves out the castling rights and en passant square that the pieces rule out.
  void Arrange(const Situation& situation);

  // Plays on under these, which must outlive the position and its copies.
  void SetModifiers(const Modifiers& modifiers);
  // The same at a swap. A cooldown runs on if these keep its name, and a grant its definition.
  void SwapModifiers(const Modifiers& modifiers);
  const Modifiers& modifiers() const { return *modifiers_; }

  // False in plain chess, which then never looks at traits or wounds.
  bool modified() const { return modified_; }

  // Whether there is such a thing as check.
  bool has_check() const { return !modified_ || !modifiers_->first_blood(); }

  bool chess960() const { return chess960_; }
  const Situation& situation() const { return situation_; }
  Color to_move() const { return situation_.to_move; }
  bool in_check() const { return in_check_; }

  Bitboard occupied() const { return by_color_[kWhite] | by_color_[kBlack]; }
  Bitboard pieces(Color color) const { return by_color_[color]; }
  Bitboard pieces(Kind kind) const { return by_kind_[kind]; }
  Bitboard pieces(Color color, Kind kind) const { return by_color_[color] & by_kind_[kind]; }

  Kind KindAt(Square square) const { return static_cast<Kind>(board_[square] & 7); }
  Color ColorAt(Square square) const { return static_cast<Color>(board_[square] >> 3); }
  Square IdAt(Square square) const { return ids_[square]; }

  // These need a piece on the square.
  Identity IdentityAt(Square square) const {
    return {IdAt(square), ColorAt(square), KindAt(square)};
  }
  const Traits& TraitsAt(Square square) const {
    return lent_traits_.empty() ? modifiers_->Of(IdentityAt(square)) : lent_traits_[square];
  }
  std::vector<Loan> LoansTo(Square square) const;
  int CooldownAt(Square square, const Custom& custom) const;  // In turns that it must sit out.
  int32_t WoundsAt(Square square) const { return wounded_ == 0 ? 0 : wounds_milli_[IdAt(square)]; }
  int32_t HpAt(Square square) const {
    return std::max(TraitsAt(square).max_hp_milli - WoundsAt(square), 1);
  }

  // Whether there is a victim, and it would stand after one more attack.
  bool Survives(Square victim) const {
    return modified_ && victim != kNoSquare && TraitsAt(victim).damage_milli < HpAt(victim);
  }

  bool IsPawnToLastRank(Square from, Square to) const {
    return KindAt(from) == kPawn && RankOf(to) == LastRank(to_move());
  }

  // The pieces of `color` that would attack `target` if the squares in `occupied` were.
  Bitboard Attackers(Color color, Square target, Bitboard occupied) const;
  bool InCheck(Color color) const;

  // The rook with which `color` may still castle on that wing, or kNoSquare.
  Square CastlingRook(Color color, Wing wing) const;

  // Where the piece stands that a move to `to` would attack, or kNoSquare. Not for castling.
  Square Victim(Square from, Square to) const {
    if (board_[to] != 0) return to;
    return to == situation_.en_passant ? EnPassantVictim(from) : kNoSquare;
  }

  // `move` must be legal, but for its own king's safety.
  void Play(Move move, std::vector<Firing>* firings = nullptr);

  // Equal for positions that repeat each other, in HP and modifiers too, leaving en passant aside.
  uint64_t Key() const;

  void Save(ByteWriter& out) const;
  void Load(ByteReader& in);  // Call SetModifiers afterwards.

 private:
  void Put(Color color, Kind kind, Square square, Square id);
  void Remove(Square square);
  void MovePieces(Move move);
  void Castle(Move move);
  void Advance(Move move, Square victim);
  void Wound(Square victim);
  void AddWounds(Square square, int32_t milli);
  void LoadWounds(ByteReader& in);
  void SaveCountdowns(ByteWriter& out) const;
  Bitboard InRange(Bitboard sliders, Square target) const;
  uint64_t ModifiedKey() const;
  Square EnPassantVictim(Square from) const;
  Bitboard PossibleCastlingRooks(Color color, Bitboard claimed) const;
  bool EnPassantPossible(Square square) const;

  // Auras and custom modifiers, in abilities.cc.
  struct Actor;
  void UpdateLentTraits();
  void PlayWithAbilities(Move move, std::vector<Firing>& firings);
  Bitboard TargetsOf(const Actor& actor, Target target) const;
  int32_t ActOn(Square target, const Custom& custom);
  void WriteAbilities(Square square, ByteWriter& out) const;

  std::array<Bitboard, 2> by_color_{};
  std::array<Bitboard, kKing + 1> by_kind_{};
  std::array<uint8_t, kSquares> board_{};  // Kind, plus 8 for Black.
  std::array<uint8_t, kSquares> ids_{};    // 0 on an empty square.
  Situation situation_;
  const Modifiers* modifiers_ = Modifiers::None().get();
  Bitboard wounded_ = 0;               // A set of ids.
  std::vector<int32_t> wounds_milli_;  // By id. Empty until the first wound.
  std::vector<Traits> lent_traits_;   // By square, with the loans. Empty unless the modifiers lend.
  std::vector<Countdown> cooldowns_;  // Both are sorted by id and key.
  std::vector<Countdown> timed_grants_;
  bool modified_ = false;
  bool chess960_;
  bool in_check_ = false;
};

// Where the two end up, in Chess960 too.
constexpr Square CastledKing(Color color, Wing wing) {
  return SquareAt(wing == Wing::kKingside ? 6 : 2, HomeRank(color));
}
constexpr Square CastledRook(Color color, Wing wing) {
  return SquareAt(wing == Wing::kKingside ? 5 : 3, HomeRank(color));
}

}  // namespace scoresheet::chess
