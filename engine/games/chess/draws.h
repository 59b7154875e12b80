// The three grounds on which a player may claim a draw.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/core/bytes.h"
#include "engine/games/chess/position.h"

namespace scoresheet::chess {

// The positions that could still come again, the present one last.
class History {
 public:
  explicit History(const Position& start) { Add(start); }

  void Add(const Position& position);

  // After a swap, which changes the present position before anyone moves from it.
  void ReplaceLast(const Position& position);

  // After a move that cannot be undone.
  void Clear();

  // How often the present position has stood on the board.
  int Occurrences() const;

  // Depends on every position kept, and their order.
  uint64_t hash() const { return hash_; }

  void Save(ByteWriter& out) const;
  void Load(ByteReader& in);

 private:
  // In plain chess the fifty-move claim is open long before this many are kept.
  static constexpr size_t kMostKept = 256;

  void Rehash();

  std::span<const uint64_t> kept() const { return std::span(keys_).subspan(forgotten_); }
  void ForgetOldest();

  std::vector<uint64_t> keys_;
  size_t forgotten_ = 0;  // How many of the first no longer count.
  uint64_t hash_ = 0;
};

inline constexpr uint32_t kFiftyMoves = 100;  // In half-moves.

// The ground for a claim, or empty if there is none.
std::string_view DrawGround(const Position& position, const History& history);

}  // namespace scoresheet::chess
