#include "engine/games/chess/notation.h"

#include "engine/games/chess/moves.h"

namespace scoresheet::chess {
namespace {

// Removes the last character if it is one of these.
bool DropLast(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text.back()) == std::string_view::npos) return false;
  text.remove_suffix(1);
  return true;
}

bool EndsInRank(std::string_view text) {
  return !text.empty() && text.back() >= '1' && text.back() <= '8';
}

bool EndsInFile(std::string_view text) {
  return !text.empty() && text.back() >= 'a' && text.back() <= 'h';
}

std::string_view WithoutRemarks(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (!EndsInRank(text)) {
    if (text.ends_with("e.p.")) {
      text.remove_suffix(4);
    } else if (text.ends_with("ep")) {
      text.remove_suffix(2);
    } else if (!DropLast(text, "+#!? ")) {
      break;
    }
  }
  return text;
}

std::optional<Wing> ParseCastling(std::string_view text) {
  int letters = 0;
  for (; DropLast(text, "O0o"); ++letters) {
    if (text.size() > 1) DropLast(text, "-");
  }
  if (!text.empty() || letters < 2 || letters > 3) return std::nullopt;
  return letters == 2 ? Wing::kKingside : Wing::kQueenside;
}

// As much of the starting square as tells the move from its rivals.
std::string Origin(const Position& position, Move move, bool attacks) {
  const Square from = move.from();
  const Kind kind = position.KindAt(from);
  Bitboard rivals = 0;
  for (const Square other : Squares(position.pieces(position.to_move(), kind) & ~Bit(from))) {
    if (Has(Reach(position, other), move.to()) && KeepsKingSafe(position, other, move.to())) {
      rivals |= Bit(other);
    }
  }
  const bool file_tells = (rivals & FileSquares(FileOf(from))) == 0;
  if (kind == kPawn) {
    if (!file_tells) return SquareName(from);
    return attacks || FileOf(from) != FileOf(move.to()) ? std::string{FileLetter(from)} : "";
  }
  if (rivals == 0) return "";
  if (file_tells) return {FileLetter(from)};
  if ((rivals & RankSquares(RankOf(from))) == 0) return {RankDigit(from)};
  return SquareName(from);
}

}  // namespace

// It reads from the end, where the one part that every move has, its destination, is found.
std::optional<WrittenMove> ParseMove(std::string_view text) {
  text = WithoutRemarks(text);
  WrittenMove move;
  if (!EndsInRank(text)) {
    move.castling = ParseCastling(text);
    if (move.castling) return move;
    DropLast(text, ")");
    move.promotion = text.empty() ? kNoKind : KindOfLetter(text.back());
    if (move.promotion == kNoKind) return std::nullopt;
    text.remove_suffix(1);
    DropLast(text, "=(/");
  }

  if (text.size() < 2) return std::nullopt;
  move.to = ParseSquare(text.substr(text.size() - 2)).value_or(kNoSquare);
  if (move.to == kNoSquare) return std::nullopt;
  text.remove_suffix(2);

  move.marked_capture = DropLast(text, "x:");
  if (!move.marked_capture) DropLast(text, "-");
  if (EndsInRank(text)) {
    move.from &= RankSquares(text.back() - '1');
    text.remove_suffix(1);
  }
  if (EndsInFile(text)) {
    move.from &= FileSquares(text.back() - 'a');
    text.remove_suffix(1);
  }

  if (text.empty()) {
    move.kind = HasSeveral(move.from) ? kPawn : kNoKind;
    return move;
  }
  move.kind = KindOfLetter(text.front());
  if (text.size() > 1 || move.kind == kNoKind) return std::nullopt;
  return move;
}

bool IsNullMove(std::string_view text) {
  text = WithoutRemarks(text);
  return text == "--" || text == "Z0" || text == "0000" || text == "@@@@" || text == "null";
}

std::string ToUci(Move move) {
  std::string uci = SquareName(move.from()) + SquareName(move.to());
  if (move.promotion() != kNoKind) uci += KindLetter(move.promotion(), kBlack);
  return uci;
}

std::string ToSan(const Position& position, Move move) {
  std::string san;
  if (move.castles()) {
    san = move.wing() == Wing::kKingside ? "O-O" : "O-O-O";
  } else {
    const Kind kind = position.KindAt(move.from());
    const bool attacks = position.Victim(move.from(), move.to()) != kNoSquare;
    if (kind != kPawn) san += KindLetter(kind);
    san += Origin(position, move, attacks);
    if (attacks) san += 'x';
    san += SquareName(move.to());
    if (move.promotion() != kNoKind) san += {'=', KindLetter(move.promotion())};
  }
  Position next = position;
  next.Play(move);
  if (next.in_check()) san += HasLegalMove(next) ? '+' : '#';
  return san;
}

}  // namespace scoresheet::chess
