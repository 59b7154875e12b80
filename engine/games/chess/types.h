// The vocabulary of chess: squares, sides, kinds of piece and moves.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace scoresheet::chess {

// 0 is a1, 7 is h1 and 63 is h8. Files and ranks count from 0.
using Square = int;
inline constexpr Square kSquares = 64;
inline constexpr Square kNoSquare = 64;

constexpr int FileOf(Square square) { return square & 7; }
constexpr int RankOf(Square square) { return square >> 3; }
constexpr Square SquareAt(int file, int rank) { return rank * 8 + file; }
constexpr bool OnBoard(int file, int rank) {
  return file >= 0 && file < 8 && rank >= 0 && rank < 8;
}

// In king's steps.
constexpr int Distance(Square a, Square b) {
  const int files = FileOf(a) - FileOf(b);
  const int ranks = RankOf(a) - RankOf(b);
  return std::max({files, -files, ranks, -ranks});
}

constexpr char FileLetter(Square square) { return static_cast<char>('a' + FileOf(square)); }
constexpr char RankDigit(Square square) { return static_cast<char>('1' + RankOf(square)); }
inline std::string SquareName(Square square) { return {FileLetter(square), RankDigit(square)}; }

constexpr std::optional<Square> ParseSquare(std::string_view name) {
  if (name.size() != 2 || !OnBoard(name[0] - 'a', name[1] - '1')) return std::nullopt;
  return SquareAt(name[0] - 'a', name[1] - '1');
}

// A side, and its seat.
enum Color : uint8_t { kWhite = 0, kBlack = 1 };
inline constexpr std::array kColors = {kWhite, kBlack};

constexpr Color Opponent(Color color) { return color == kWhite ? kBlack : kWhite; }
constexpr int HomeRank(Color color) { return color == kWhite ? 0 : 7; }
constexpr int LastRank(Color color) { return HomeRank(Opponent(color)); }
constexpr int Forward(Color color) { return color == kWhite ? 8 : -8; }
constexpr std::string_view ColorName(Color color) { return color == kWhite ? "white" : "black"; }
constexpr std::string_view SideName(Color color) { return color == kWhite ? "White" : "Black"; }

// The numbers are those of v1::PieceType, and part of the stored format.
enum Kind : uint8_t { kNoKind = 0, kPawn, kKnight, kBishop, kRook, kQueen, kKing };
inline constexpr std::array kKinds = {kPawn, kKnight, kBishop, kRook, kQueen, kKing};
inline constexpr std::array kPromotions = {kQueen, kRook, kBishop, kKnight};

constexpr bool Slides(Kind kind) { return kind >= kBishop && kind <= kQueen; }

constexpr std::string_view KindName(Kind kind) {
  constexpr std::array kNames = {"piece", "pawn", "knight", "bishop", "rook", "queen", "king"};
  return kNames[kind];
}

// As in FEN: White's are capitals.
constexpr char KindLetter(Kind kind, Color color = kWhite) {
  return (color == kWhite ? "?PNBRQK" : "?pnbrqk")[kind];
}

// In either case. kNoKind if it names no piece.
constexpr Kind KindOfLetter(char letter) {
  for (const Kind kind : kKinds) {
    if ((letter | 0x20) == KindLetter(kind, kBlack)) return kind;
  }
  return kNoKind;
}

enum class Wing : uint8_t { kKingside, kQueenside };
inline constexpr std::array kWings = {Wing::kKingside, Wing::kQueenside};

// A move as UCI writes it, in the 16 bits that are stored. Castling goes to the king's destination
// in standard chess, and to the rook's square in Chess960.
class Move {
 public:
  constexpr Move() = default;
  constexpr Move(Square from, Square to, Kind promotion = kNoKind)
      : bits_(static_cast<uint16_t>(from | to << 6 | promotion << 12)) {}

  static constexpr Move FromBits(uint16_t bits) {
    Move move;
    move.bits_ = bits;
    return move;
  }
  static constexpr Move Castling(Square from, Square to) {
    return FromBits(Move(from, to).bits_ | kCastlingBit);
  }

  constexpr Square from() const { return bits_ & 63; }
  constexpr Square to() const { return bits_ >> 6 & 63; }
  constexpr Kind promotion() const { return static_cast<Kind>(bits_ >> 12 & 7); }
  constexpr bool castles() const { return (bits_ & kCastlingBit) != 0; }
  constexpr Wing wing() const { return to() > from() ? Wing::kKingside : Wing::kQueenside; }
  constexpr uint16_t bits() const { return bits_; }

  // Whether it could be a move in some position. The default, which goes nowhere, is not.
  constexpr bool well_formed() const {
    return from() != to() && promotion() != kPawn && promotion() < kKing;
  }

  bool operator==(const Move&) const = default;

 private:
  static constexpr uint16_t kCastlingBit = 1 << 15;

  uint16_t bits_ = 0;
};

}  // namespace scoresheet::chess
