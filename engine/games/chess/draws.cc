#include "engine/games/chess/draws.h"

#include <algorithm>

#include "engine/games/chess/moves.h"

namespace scoresheet::chess {
namespace {

constexpr uint64_t Chained(uint64_t hash, uint64_t key) {
  constexpr uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
  return hash * kOddMultiplier + key;
}

// No series of moves can mate with one minor piece, or with bishops all on one colour.
bool MaterialIsInsufficient(const Position& position) {
  if (!position.has_check()) return false;
  if ((position.pieces(kPawn) | position.pieces(kRook) | position.pieces(kQueen)) != 0)
    return false;
  const Bitboard bishops = position.pieces(kBishop);
  if (!HasSeveral(bishops | position.pieces(kKnight))) return true;
  if (position.pieces(kKnight) != 0 || position.modifiers().lends_steps()) return false;
  for (const Square bishop : Squares(bishops)) {
    constexpr uint8_t kStraightSteps = 0b1111;  // Which change a bishop's colour.
    if ((position.TraitsAt(bishop).directions & kStraightSteps) != 0) return false;
  }
  return (bishops & kDarkSquares) == 0 || (bishops & ~kDarkSquares) == 0;
}

}  // namespace

void History::Add(const Position& position) {
  if (kept().size() == kMostKept) ForgetOldest();
  // The en passant square tells positions apart only if the capture can be played.
  const Bitboard en_passant = CanTakeEnPassant(position) ? Bit(position.situation().en_passant) : 0;
  keys_.push_back(position.Key() ^ en_passant);
  hash_ = Chained(hash_, keys_.back());
}

void History::ForgetOldest() {
  // What the oldest of a full history has been multiplied by.
  constexpr uint64_t kOldestWeight = [] {
    uint64_t weight = 1;
    for (size_t i = 1; i < kMostKept; ++i) weight = Chained(weight, 0);
    return weight;
  }();
  hash_ -= keys_[forgotten_++] * kOldestWeight;
  if (forgotten_ < kMostKept) return;
  keys_.erase(keys_.begin(), keys_.begin() + kMostKept);
  forgotten_ = 0;
}

void History::ReplaceLast(const Position& position) {
  keys_.pop_back();
  Rehash();
  Add(position);
}

void History::Clear() {
  keys_.clear();
  forgotten_ = 0;
  hash_ = 0;
}

int History::Occurrences() const {
  return static_cast<int>(std::ranges::count(kept(), keys_.back()));
}

void History::Rehash() {
  hash_ = 0;
  for (const uint64_t key : kept()) hash_ = Chained(hash_, key);
}

void History::Save(ByteWriter& out) const {
  out(kept().size());
  for (const uint64_t key : kept()) out.Fixed64(key);
}

void History::Load(ByteReader& in) {
  size_t count = 0;
  in(count);
  if (count == 0 || count > kMostKept) return in.Fail();
  Clear();
  keys_.resize(count);
  for (uint64_t& key : keys_) key = in.Fixed64();
  Rehash();
}

std::string_view DrawGround(const Position& position, const History& history) {
  if (MaterialIsInsufficient(position)) return "insufficient material";
  if (position.situation().quiet_half_moves >= kFiftyMoves) return "fifty moves";
  if (history.Occurrences() >= 3) return "threefold repetition";
  return "";
}

}  // namespace scoresheet::chess
