// Which moves are legal. A log mostly asks about one move, so each question here can be answered
// without listing them all. All are about the side to move.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/games/chess/position.h"

namespace scoresheet::chess {

// Where the piece on `from` can go, leaving aside castling and its own king's safety.
Bitboard Reach(const Position& position, Square from);

// The same, if the piece had no extra directions.
Bitboard ReachWithoutSteps(const Position& position, Square from);

// Whether a move within reach leaves the mover's king out of check, with any one promotion.
bool KeepsKingSafe(const Position& position, Square from, Square to);

// Whether range lent by auras leaves the mover in check after a move within reach. What a pawn
// becomes may decide that.
bool AurasExposeKing(const Position& position, Move move);

// What `Move::promotion` may be for a move within reach. Most have the one choice, kNoKind.
std::span<const Kind> PromotionChoices(const Position& position, Square from, Square to);

enum class Castling { kLegal, kNoRight, kBlocked, kInCheck, kThroughCheck, kIntoCheck };
Castling JudgeCastling(const Position& position, Wing wing);

// The side must have the right to it.
Move CastlingMove(const Position& position, Wing wing);

// Takes any 16 bits.
bool IsLegal(const Position& position, Move move);

bool HasLegalMove(const Position& position);
bool CanTakeEnPassant(const Position& position);
std::vector<Move> LegalMoves(const Position& position);

// How many sequences of `depth` legal moves there are, to compare with published counts.
uint64_t Perft(const Position& position, int depth);

}  // namespace scoresheet::chess
