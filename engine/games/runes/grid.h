#pragma once

#include <algorithm>
#include <cstdint>

namespace scoresheet::runes {

// How `State.board` shows the tiles that are not open and safe.
inline constexpr char kClosedMark = '#';
inline constexpr char kFlagMark = 'F';
inline constexpr char kMonsterMark = 'M';

// The shape of a floor. Tiles are numbered row by row, from 0.
struct Grid {
  int32_t rows = 0;
  int32_t columns = 0;

  int32_t size() const { return rows * columns; }
  int32_t At(int32_t row, int32_t column) const { return row * columns + column; }
  int32_t RowOf(int32_t tile) const { return tile / columns; }
  int32_t ColumnOf(int32_t tile) const { return tile % columns; }
  int32_t Centre() const { return At(rows / 2, columns / 2); }

  // Visits the up to 8 tiles around `tile`, in rising order.
  void ForNeighbours(int32_t tile, const auto& visit) const {
    const int32_t row = RowOf(tile);
    const int32_t column = ColumnOf(tile);
    for (int32_t r = std::max(row - 1, 0); r <= std::min(row + 1, rows - 1); ++r) {
      for (int32_t c = std::max(column - 1, 0); c <= std::min(column + 1, columns - 1); ++c) {
        if (At(r, c) != tile) visit(At(r, c));
      }
    }
  }
};

}  // namespace scoresheet::runes
