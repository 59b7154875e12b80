// The counts that every rate and difference is worked out from.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace scoresheet {

enum class Sign : int8_t { kAdd = 1, kRemove = -1 };

// Seats or offers in a 2x2 contingency table: with the source or without it, and won or not.
struct WinCounts {
  static constexpr size_t kCells = 4;
  static constexpr size_t Cell(bool with, bool won) { return (with ? 2 : 0) + (won ? 1 : 0); }

  // Those of one match are not independent: they share its outcome, or have opposite ones. So for
  // each in this table, this counts the others of its match: by its own cell, and then by theirs.
  using Pairs = std::array<std::array<int64_t, kCells>, kCells>;

  int64_t wins(bool with) const { return cells[Cell(with, true)]; }
  int64_t size(bool with) const { return cells[Cell(with, false)] + wins(with); }

  void Merge(const WinCounts& other, Sign sign = Sign::kAdd);

  // For a table that is part of one match's, `whole`, or all of it.
  void CountPairs(const WinCounts& whole);

  bool operator==(const WinCounts&) const = default;
  static void Fields(auto& self, auto& visit) { visit(self.cells, self.pairs); }

  std::array<int64_t, kCells> cells{};
  Pairs pairs{};
};

}  // namespace scoresheet
