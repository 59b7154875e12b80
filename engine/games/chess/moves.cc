#include "engine/games/chess/moves.h"

#include <algorithm>

namespace scoresheet::chess {
namespace {

Bitboard PawnPushes(Color color, Square from, Bitboard empty) {
  const auto ahead = [&](Bitboard set) { return (color == kWhite ? set << 8 : set >> 8) & empty; };
  const Bitboard single = ahead(Bit(from));
  return single | ahead(single & RankSquares(color == kWhite ? 2 : 5));
}

bool CanCastle(const Position& position, Wing wing) {
  return JudgeCastling(position, wing) == Castling::kLegal;
}

// Which of the `attacked` squares hold a piece that the one on `from` may attack.
Bitboard ModifiedTargets(const Position& position, Square from, Bitboard attacked) {
  const Color mover = position.to_move();
  Bitboard targets = position.pieces(Opponent(mover));
  if (position.TraitsAt(from).captures_own) {
    targets |= position.pieces(mover) & ~position.pieces(kKing);
    // A king that moves onto its own rook castles, where it can.
    for (const Wing wing : kWings) {
      if (position.KindAt(from) != kKing || !CanCastle(position, wing)) continue;
      targets &= ~Bit(position.CastlingRook(mover, wing));
    }
  }
  targets &= attacked;
  for (const Square target : Squares(targets)) {
    if (position.TraitsAt(target).uncapturable) targets ^= Bit(target);
  }
  return targets;
}

}  // namespace

Bitboard ReachWithoutSteps(const Position& position, Square from) {
  const Color mover = position.to_move();
  const Kind kind = position.KindAt(from);
  const Bitboard empty = ~position.occupied();
  Bitboard attacked = Attacks(mover, kind, from, position.occupied());
  Bitboard targets = attacked & position.pieces(Opponent(mover));
  if (position.modified()) {
    attacked &= Around(from, position.TraitsAt(from).range);
    targets = ModifiedTargets(position, from, attacked);
  }
  if (kind != kPawn) return targets | (attacked & empty);

  const Square passed = position.situation().en_passant;
  if (passed != kNoSquare && position.Victim(from, passed) != kNoSquare) targets |= Bit(passed);
  return targets | PawnPushes(mover, from, empty);
}

Bitboard Reach(const Position& position, Square from) {
  if (!position.modified()) return ReachWithoutSteps(position, from);
  const Bitboard steps = ExtraSteps(position.TraitsAt(from), position.to_move(), from);
  return ReachWithoutSteps(position, from) | (steps & ~position.occupied());
}

bool AurasExposeKing(const Position& position, Move move) {
  if (!position.modifiers().lends_range()) return false;
  Position next = position;
  next.Play(move);
  return next.InCheck(position.to_move());
}

bool KeepsKingSafe(const Position& position, Square from, Square to) {
  const Color mover = position.to_move();
  const Bitboard kings = position.pieces(mover, kKing);
  if (kings == 0 || !position.has_check()) return true;
  if (position.modifiers().lends_range()) {
    return std::ranges::any_of(PromotionChoices(position, from, to), [&](Kind kind) {
      return !AurasExposeKing(position, Move(from, to, kind));
    });
  }
  const Square king = Lowest(kings);
  const Square victim = position.Victim(from, to);
  if (position.Survives(victim)) return !position.in_check();  // Nothing moves.

  // Most moves are by a piece that shares no line with its king, and so cannot uncover it.
  const Bitboard fallen = victim != kNoSquare ? Bit(victim) : 0;
  const Bitboard vacated = (Bit(from) | fallen) & ~Bit(to);
  const Bitboard lines = kings | kGeometry[king].rook | kGeometry[king].bishop;
  if (!position.in_check() && (vacated & lines) == 0) return true;

  const Bitboard occupied = (position.occupied() & ~vacated) | Bit(to);
  return (position.Attackers(Opponent(mover), from == king ? to : king, occupied) & ~fallen) == 0;
}

std::span<const Kind> PromotionChoices(const Position& position, Square from, Square to) {
  static constexpr std::array kNone = {kNoKind};
  if (!position.IsPawnToLastRank(from, to) || position.Survives(position.Victim(from, to)))
    return kNone;
  const Kind& forced = position.TraitsAt(from).promotion;
  if (forced == kNoKind) return kPromotions;
  if (forced == kPawn) return kNone;
  return {&forced, 1};
}

Castling JudgeCastling(const Position& position, Wing wing) {
  const Color mover = position.to_move();
  const Square rook = position.CastlingRook(mover, wing);
  if (rook == kNoSquare) return Castling::kNoRight;

  const Square king = Lowest(position.pieces(mover, kKing));
  const Square king_to = CastledKing(mover, wing);
  const Square rook_to = CastledRook(mover, wing);
  const Bitboard others = position.occupied() & ~Bit(king) & ~Bit(rook);
  if ((others & (Span(king, king_to) | Span(rook, rook_to))) != 0) return Castling::kBlocked;

  if (!position.has_check()) return Castling::kLegal;
  if (position.in_check()) return Castling::kInCheck;
  for (const Square crossed : Squares(Span(king, king_to) & ~Bit(king) & ~Bit(king_to))) {
    if (position.Attackers(Opponent(mover), crossed, others | Bit(rook)) != 0) {
      return Castling::kThroughCheck;
    }
  }
  // In Chess960 the rook may have been the king's shield.
  const bool exposed =
      position.modifiers().lends_range()
          ? AurasExposeKing(position, CastlingMove(position, wing))
          : position.Attackers(Opponent(mover), king_to, others | Bit(rook_to)) != 0;
  return exposed ? Castling::kIntoCheck : Castling::kLegal;
}

Move CastlingMove(const Position& position, Wing wing) {
  const Color mover = position.to_move();
  return Move::Castling(
      Lowest(position.pieces(mover, kKing)),
      position.chess960() ? position.CastlingRook(mover, wing) : CastledKing(mover, wing));
}

bool IsLegal(const Position& position, Move move) {
  if (move.castles()) {
    return CanCastle(position, move.wing()) && move == CastlingMove(position, move.wing());
  }
  const Square from = move.from();
  const Square to = move.to();
  if (!Has(position.pieces(position.to_move()), from) || !Has(Reach(position, from), to)) {
    return false;
  }
  const std::span<const Kind> choices = PromotionChoices(position, from, to);
  return std::find(choices.begin(), choices.end(), move.promotion()) != choices.end() &&
         KeepsKingSafe(position, from, to) &&
         (choices.size() == 1 || !AurasExposeKing(position, move));
}

bool HasLegalMove(const Position& position) {
  // Pawns and knights come first: they are the cheapest to ask, and usually settle it.
  for (const Kind kind : kKinds) {
    for (const Square from : Squares(position.pieces(position.to_move(), kind))) {
      for (const Square to : Squares(Reach(position, from))) {
        if (KeepsKingSafe(position, from, to)) return true;
      }
    }
  }
  return CanCastle(position, Wing::kKingside) || CanCastle(position, Wing::kQueenside);
}

bool CanTakeEnPassant(const Position& position) {
  const Color mover = position.to_move();
  const Square passed = position.situation().en_passant;
  if (passed == kNoSquare) return false;
  const Bitboard takers = kGeometry[passed].pawn[Opponent(mover)] & position.pieces(mover, kPawn);
  for (const Square from : Squares(takers)) {
    if (position.Victim(from, passed) != kNoSquare && KeepsKingSafe(position, from, passed)) {
      return true;
    }
  }
  return false;
}

std::vector<Move> LegalMoves(const Position& position) {
  constexpr size_t kUsuallyEnough = 64;
  std::vector<Move> moves;
  moves.reserve(kUsuallyEnough);
  for (const Square from : Squares(position.pieces(position.to_move()))) {
    for (const Square to : Squares(Reach(position, from))) {
      if (!KeepsKingSafe(position, from, to)) continue;
      for (const Kind kind : PromotionChoices(position, from, to)) {
        const Move move(from, to, kind);
        if (kind == kNoKind || !AurasExposeKing(position, move)) moves.push_back(move);
      }
    }
  }
  for (const Wing wing : kWings) {
    if (CanCastle(position, wing)) moves.push_back(CastlingMove(position, wing));
  }
  return moves;
}

uint64_t Perft(const Position& position, int depth) {
  if (depth <= 0) return 1;
  const std::vector<Move> moves = LegalMoves(position);
  if (depth == 1) return moves.size();
  uint64_t count = 0;
  for (const Move move : moves) {
    Position next = position;
    next.Play(move);
    count += Perft(next, depth - 1);
  }
  return count;
}

}  // namespace scoresheet::chess
