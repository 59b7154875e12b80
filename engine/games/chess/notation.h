// Moves as text.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/games/chess/position.h"

namespace scoresheet::chess {

// What a move's text says, before any position is consulted.
struct WrittenMove {
  std::optional<Wing> castling;  // If set, the rest means nothing.
  Kind kind = kNoKind;           // None if only the squares are given, as in UCI.
  Bitboard from = kAllSquares;
  Square to = kNoSquare;
  Kind promotion = kNoKind;
  bool marked_capture = false;
};

// Reads SAN, UCI or long algebraic, as people write them: 0-0, e8Q, Ng1-f3, exd6 e.p., Qxf7#!?.
std::optional<WrittenMove> ParseMove(std::string_view text);

bool IsNullMove(std::string_view text);

std::string ToUci(Move move);

// `move` must be legal.
std::string ToSan(const Position& position, Move move);

// The one legal move that `text` means, or a refusal that tells the player why there is none.
// It asks only the pieces that the text could mean, and never lists all moves.
absl::StatusOr<Move> ResolveMove(const Position& position, std::string_view text);

}  // namespace scoresheet::chess
