// Sets of squares, and what each kind of piece attacks. The tables are built by the compiler and
// take a few kilobytes, so a process pays nothing to start and they stay in the cache.

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "engine/games/chess/types.h"

namespace scoresheet::chess {

using Bitboard = uint64_t;

inline constexpr Bitboard kAllSquares = ~Bitboard{0};
inline constexpr Bitboard kDarkSquares = 0xAA55AA55AA55AA55;

constexpr Bitboard Bit(Square square) { return Bitboard{1} << square; }
constexpr Bitboard FileSquares(int file) { return Bitboard{0x0101010101010101} << file; }
constexpr Bitboard RankSquares(int rank) { return Bitboard{0xFF} << (8 * rank); }
constexpr bool Has(Bitboard set, Square square) { return (set >> square & 1) != 0; }
constexpr bool HasSeveral(Bitboard set) { return (set & (set - 1)) != 0; }

// Both need a set that is not empty.
constexpr Square Lowest(Bitboard set) { return std::countr_zero(set); }
constexpr Square Highest(Bitboard set) { return 63 - std::countl_zero(set); }

// Two squares, and those numbered between them.
constexpr Bitboard Span(Square a, Square b) {
  return (Bit(std::max(a, b)) << 1) - Bit(std::min(a, b));
}

// The squares at most `range` king's steps away.
constexpr Bitboard Around(Square centre, int range) {
  const auto band = [range](int middle) {
    return std::pair(std::max(middle - range, 0), std::min(middle + range, 7));
  };
  const auto [left, right] = band(FileOf(centre));
  const auto [bottom, top] = band(RankOf(centre));
  return Span(left, right) * FileSquares(0) & Span(SquareAt(0, bottom), SquareAt(7, top));
}

// for (Square square : Squares(set)), from a1 to h8.
class Squares {
 public:
  explicit constexpr Squares(Bitboard set) : rest_(set) {}

  constexpr Squares begin() const { return *this; }
  static constexpr Squares end() { return Squares(0); }
  constexpr Square operator*() const { return Lowest(rest_); }
  constexpr void operator++() { rest_ &= rest_ - 1; }
  bool operator==(const Squares&) const = default;

 private:
  Bitboard rest_;
};

struct Step {
  int files = 0;
  int ranks = 0;
};

// Where up to `count` such steps lead, on an empty board.
constexpr Bitboard Ray(Square from, Step step, int count) {
  Bitboard ray = 0;
  for (int i = 1; i <= count; ++i) {
    const int file = FileOf(from) + i * step.files;
    const int rank = RankOf(from) + i * step.ranks;
    if (OnBoard(file, rank)) ray |= Bit(SquareAt(file, rank));
  }
  return ray;
}

// A rank, file or diagonal, in its two halves on either side of a square.
struct Line {
  Bitboard below = 0;
  Bitboard above = 0;

  // Subtracting the nearest blocker below from the blockers above borrows through exactly the
  // squares between them. The trick is known as obstruction difference.
  constexpr Bitboard Attacks(Bitboard occupied) const {
    const Bitboard blockers_above = above & occupied;
    const Bitboard nearest_below = Bit(Highest((below & occupied) | 1));
    return (below | above) & (blockers_above ^ (blockers_above - nearest_below));
  }
};

// What can be seen from one square of an empty board.
struct Geometry {
  std::array<Line, 4> lines{};  // The rank, the file and the two diagonals.
  std::array<Bitboard, 2> pawn{};
  Bitboard knight = 0;
  Bitboard bishop = 0;
  Bitboard rook = 0;
  Bitboard king = 0;
};

inline constexpr std::array<Geometry, kSquares> kGeometry = [] {
  constexpr std::array<Step, 4> kAxes = {{{1, 0}, {0, 1}, {1, 1}, {-1, 1}}};
  std::array<Geometry, kSquares> table{};
  for (Square square = 0; square < kSquares; ++square) {
    Geometry& from = table[square];
    for (size_t axis = 0; axis < kAxes.size(); ++axis) {
      const Step up = kAxes[axis];
      const Step down = {-up.files, -up.ranks};
      from.lines[axis] = {Ray(square, down, 7), Ray(square, up, 7)};
      (axis < 2 ? from.rook : from.bishop) |= from.lines[axis].Attacks(0);
      from.king |= Ray(square, down, 1) | Ray(square, up, 1);
    }
    for (const int side : {-1, 1}) {
      from.pawn[kWhite] |= Ray(square, {side, 1}, 1);
      from.pawn[kBlack] |= Ray(square, {side, -1}, 1);
      for (const int ahead : {-1, 1}) {
        from.knight |= Ray(square, {side, 2 * ahead}, 1) | Ray(square, {2 * side, ahead}, 1);
      }
    }
  }
  return table;
}();

constexpr Bitboard RookAttacks(Square from, Bitboard occupied) {
  return kGeometry[from].lines[0].Attacks(occupied) | kGeometry[from].lines[1].Attacks(occupied);
}

constexpr Bitboard BishopAttacks(Square from, Bitboard occupied) {
  return kGeometry[from].lines[2].Attacks(occupied) | kGeometry[from].lines[3].Attacks(occupied);
}

constexpr Bitboard Attacks(Color color, Kind kind, Square from, Bitboard occupied) {
  switch (kind) {
    case kPawn:
      return kGeometry[from].pawn[color];
    case kKnight:
      return kGeometry[from].knight;
    case kBishop:
      return BishopAttacks(from, occupied);
    case kRook:
      return RookAttacks(from, occupied);
    case kQueen:
      return BishopAttacks(from, occupied) | RookAttacks(from, occupied);
    default:
      return kGeometry[from].king;
  }
}

}  // namespace scoresheet::chess
