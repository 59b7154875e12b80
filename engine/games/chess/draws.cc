#include "engine/games/chess/draws.h"

#include <algorithm>

#include "engine/games/chess/moves.h"

namespace scoresheet::chess {
namespace {

uint64_t Chained(uint64_t hash, uint64_t key) {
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
  if (position.pieces(kKnight) != 0) return false;
  for (const Square bishop : Squares(bishops)) {
    constexpr uint8_t kStraightSteps = 0b1111;  // Which change a bishop's colour.
    if ((position.TraitsAt(bishop).directions & kStraightSteps) != 0) return false;
  }
  return (bishops & kDarkSquares) == 0 || (bishops & ~kDarkSquares) == 0;
}

}  // namespace

void History::Add(const Position& position) {
  if (keys_.size() == kMostKept) {
    keys_.erase(keys_.begin());
    Rehash();
  }
  // The en passant square tells positions apart only if the capture can be played.
  const Bitboard en_passant = CanTakeEnPassant(position) ? Bit(position.situation().en_passant) : 0;
  keys_.push_back(position.Key() ^ en_passant);
  hash_ = Chained(hash_, keys_.back());
}

void History::ReplaceLast(const Position& position) {
  keys_.pop_back();
  Rehash();
  Add(position);
}

void History::Clear() {
  keys_.clear();
  hash_ = 0;
}

int History::Occurrences() const {
  return static_cast<int>(std::count(keys_.begin(), keys_.end(), keys_.back()));
}

void History::Rehash() {
  hash_ = 0;
  for (const uint64_t key : keys_) hash_ = Chained(hash_, key);
}

void History::Save(ByteWriter& out) const {
  out(keys_.size());
  for (const uint64_t key : keys_) out.Fixed64(key);
}

void History::Load(ByteReader& in) {
  size_t count = 0;
  in(count);
  if (count == 0 || count > kMostKept) return in.Fail();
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
