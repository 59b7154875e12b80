// Positions as text, and the positions that games start from.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/games/chess/position.h"

namespace scoresheet::chess {

// Reads FEN, X-FEN or Shredder-FEN. The fields after the side to move may be missing, and castling
// rights or an en passant square that the pieces rule out are dropped, because real files have
// both. Whether the position can be played is for the caller to judge.
absl::StatusOr<Position> ParseFen(std::string_view fen, bool chess960);

// X-FEN's castling field, which is FEN's in standard chess. The en passant square is given after
// every double step, as the PGN standard asks.
std::string ToFen(const Position& position);

const Position& StandardPosition();

// By Scharnagl's numbering, in which 518 has the standard layout.
inline constexpr uint32_t kChess960Positions = 960;
Position Chess960Position(uint32_t number);

}  // namespace scoresheet::chess
