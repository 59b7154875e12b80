#include <string>

#include "engine/core/status.h"
#include "engine/games/chess/moves.h"
#include "engine/games/chess/notation.h"

namespace scoresheet::chess {
namespace {

absl::StatusOr<Move> ResolveCastling(const Position& position, Wing wing) {
  const auto refuse = [&](std::string_view cause) {
    return Illegal("{} cannot castle {}: {}", SideName(position.to_move()),
                   wing == Wing::kKingside ? "kingside" : "queenside", cause);
  };
  switch (JudgeCastling(position, wing)) {
    case Castling::kNoRight:
      return refuse("it has no right to, as when the king or the rook has moved");
    case Castling::kBlocked:
      return refuse("a piece is in the way");
    case Castling::kInCheck:
      return refuse("the king is in check");
    case Castling::kThroughCheck:
      return refuse("the king would pass through check");
    case Castling::kIntoCheck:
      return refuse("the king would land in check");
    case Castling::kLegal:
      break;
  }
  return CastlingMove(position, wing);
}

// Castling that is written as a king's move: onto its own rook, or as UCI's leap, e1g1.
std::optional<Wing> CastlingInDisguise(const Position& position, const WrittenMove& written,
                                       Square king) {
  const Color mover = position.to_move();
  if (RankOf(king) != HomeRank(mover) || written.promotion != kNoKind) return std::nullopt;
  const Wing wing = written.to > king ? Wing::kKingside : Wing::kQueenside;
  const bool leaps = written.from == Bit(king) && written.to == CastledKing(mover, wing) &&
                     Distance(king, written.to) > 1;
  const bool onto_rook =
      written.to == position.CastlingRook(mover, wing) &&
      !Has(Reach(position, king), written.to);  // In reach, it is an attack on the rook.
  return leaps || onto_rook ? std::optional(wing) : std::nullopt;
}

// The mover's pieces that fit the text.
Bitboard Candidates(const Position& position, const WrittenMove& written) {
  const Bitboard own = position.pieces(position.to_move()) & written.from;
  if (written.kind == kNoKind) return own;
  const Bitboard named = own & position.pieces(written.kind);
  if (written.kind != kPawn || written.from != kAllSquares || written.marked_capture) return named;
  // A bare "e4" means a pawn of that file, or failing that, one that takes an extra step there.
  const Bitboard on_file = named & FileSquares(FileOf(written.to));
  if (!position.modified()) return on_file;
  Bitboard movers = 0;
  for (const Square from : Squares(named)) {
    if (Has(Reach(position, from), written.to) && position.Victim(from, written.to) == kNoSquare) {
      movers |= Bit(from);
    }
  }
  return movers == 0 || (movers & on_file) != 0 ? on_file : movers;
}

absl::Status WhyOutOfReach(const Position& position, const WrittenMove& written,
                           Bitboard candidates) {
  const Color mover = position.to_move();
  const std::string to = SquareName(written.to);
  if (candidates == 0 && !HasSeveral(written.from)) {
    return Illegal("{} has no {} on {}", SideName(mover), KindName(written.kind),
                   SquareName(Lowest(written.from)));
  }
  const Kind target = position.KindAt(written.to);
  if (target != kNoKind && position.TraitsAt(written.to).uncapturable) {
    return Illegal("the {} on {} cannot be captured", KindName(target), to);
  }
  if (Has(position.pieces(mover), written.to)) {
    return Illegal("{}'s own {} is on {}", SideName(mover), KindName(target), to);
  }
  for (const Square from : Squares(candidates)) {
    const Kind kind = position.KindAt(from);
    if (Slides(kind) && Has(Attacks(mover, kind, from, position.occupied()), written.to)) {
      return Illegal("the {} on {} has a range of only {}", KindName(kind), SquareName(from),
                     position.TraitsAt(from).range);
    }
  }
  if (candidates == 0 || HasSeveral(candidates)) {
    return Illegal("no {} {}{} can reach {}", ColorName(mover), KindName(written.kind),
                   written.from == kAllSquares ? "" : " from there", to);
  }
  const Square from = Lowest(candidates);
  return Illegal("the {} on {} cannot reach {}", KindName(position.KindAt(from)), SquareName(from),
                 to);
}

absl::Status WhyAmbiguous(const Position& position, Bitboard movers) {
  std::string squares;
  for (const Square from : Squares(movers)) {
    squares += (squares.empty() ? "" : " or ") + SquareName(from);
  }
  return Illegal("it is ambiguous: it could be the {} on {}",
                 KindName(position.KindAt(Lowest(movers))), squares);
}

absl::StatusOr<Move> ResolvePromotion(const Position& position, Square from, Square to,
                                      Kind named) {
  if (!position.IsPawnToLastRank(from, to)) {
    if (named != kNoKind) return Illegal("only a pawn that reaches the last rank promotes");
    return Move(from, to);
  }
  if (named == kPawn || named == kKing)
    return Illegal("a pawn cannot become a {}", KindName(named));
  const Kind forced = position.TraitsAt(from).promotion;
  if (named != kNoKind && forced != kNoKind && named != forced) {
    if (forced == kPawn) return Illegal("this pawn's promotion is disabled");
    return Illegal("this pawn always becomes a {}", KindName(forced));
  }
  // There is no choice if the profile decides, or if the pawn's victim survives.
  const std::span<const Kind> choices = PromotionChoices(position, from, to);
  if (choices.size() == 1) return Move(from, to, choices.front());
  if (named == kNoKind)
    return Illegal("a promotion must name its piece, as in {}=Q", SquareName(to));
  if (AurasExposeKing(position, Move(from, to, named))) {
    return Illegal("with a {} there, auras leave the king in check", KindName(named));
  }
  return Move(from, to, named);
}

absl::StatusOr<Move> ResolveWritten(const Position& position, const WrittenMove& written) {
  if (written.castling) return ResolveCastling(position, *written.castling);
  const Bitboard candidates = Candidates(position, written);
  if (const Bitboard king = candidates & position.pieces(kKing); king != 0) {
    if (const std::optional<Wing> wing = CastlingInDisguise(position, written, Lowest(king))) {
      return ResolveCastling(position, *wing);
    }
  }

  Bitboard reaching = 0;
  Bitboard legal = 0;
  for (const Square from : Squares(candidates)) {
    if (!Has(Reach(position, from), written.to)) continue;
    reaching |= Bit(from);
    if (KeepsKingSafe(position, from, written.to)) legal |= Bit(from);
  }
  if (reaching == 0) return WhyOutOfReach(position, written, candidates);
  if (legal == 0) return Illegal("it leaves the {} king in check", ColorName(position.to_move()));
  if (HasSeveral(legal)) return WhyAmbiguous(position, legal);
  return ResolvePromotion(position, Lowest(legal), written.to, written.promotion);
}

}  // namespace

absl::StatusOr<Move> ResolveMove(const Position& position, std::string_view text) {
  const std::optional<WrittenMove> written = ParseMove(text);
  if (!written) {
    if (IsNullMove(text)) return Illegal("{} is a null move, and a side cannot pass", Quote(text));
    return Illegal("{} is not a move in SAN or UCI, such as Nf3 or g1f3", Quote(text));
  }
  absl::StatusOr<Move> move = ResolveWritten(position, *written);
  if (!move.ok()) return Illegal("{} is illegal: {}", Quote(text), MessageOf(move.status()));
  return move;
}

}  // namespace scoresheet::chess
