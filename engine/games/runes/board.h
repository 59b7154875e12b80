#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/bytes.h"
#include "engine/core/random.h"
#include "engine/games/runes/grid.h"
#include "engine/games/runes/tuning.h"
#include "scoresheet/runes/v1/runes.pb.h"

namespace scoresheet::runes {

// One floor's tiles. What lies under a closed tile is the game's only secret.
class Board {
 public:
  // `path` is what errors call the layout.
  static absl::StatusOr<Board> Read(const v1::Layout& layout, std::string_view path);
  static Board Deal(const FloorPlan& plan, Random& random);

  const Grid& grid() const { return grid_; }
  bool IsOpen(int32_t tile) const { return (tiles_[tile] & kOpen) != 0; }
  bool IsFlagged(int32_t tile) const { return (tiles_[tile] & kFlagged) != 0; }

  // What the monster on `tile` deals, or 0 if it is safe.
  int32_t Damage(int32_t tile) const { return tiles_[tile] & kDamageBits; }

  // Whether every safe tile is open.
  bool Cleared() const;

  void ToggleFlag(int32_t tile) { tiles_[tile] ^= kFlagged; }

  // Opens a closed tile and floods from it. Returns how many tiles that opened.
  int32_t Open(int32_t tile);

  // Fills in the state's `board` and `monsters`.
  void Show(bool with_secrets, v1::State& state) const;

  void Save(ByteWriter& out) const { out(grid_.rows, grid_.columns, tiles_); }
  void Load(ByteReader& in);

 private:
  // A tile is one byte, and the board one string, because it is hashed after every event.
  static constexpr char kDamageBits = 0x0F;
  static constexpr char kOpen = 0x10;
  static constexpr char kFlagged = 0x20;

  int32_t MonstersAround(int32_t tile) const;
  char Mark(int32_t tile) const;

  Grid grid_;
  std::string tiles_;
};

}  // namespace scoresheet::runes
