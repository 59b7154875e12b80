#include "engine/games/chess/fen.h"

#include <charconv>
#include <vector>

#include "absl/strings/str_split.h"
#include "engine/core/status.h"

namespace scoresheet::chess {
namespace {

Color ColorOfLetter(char letter) { return letter >= 'a' ? kBlack : kWhite; }

absl::Status ReadPlacement(const std::string& field, Position& position) {
  const std::vector<std::string> ranks = absl::StrSplit(field, '/', absl::SkipEmpty());
  if (ranks.size() != 8) return Invalid("expected 8 ranks, found {}", ranks.size());
  for (int rank = 7; rank >= 0; --rank) {
    int file = 0;
    for (const char letter : ranks[7 - rank]) {
      if (letter >= '1' && letter <= '8') {
        file += letter - '0';
        continue;
      }
      const Kind kind = KindOfLetter(letter);
      if (kind == kNoKind) return Invalid("rank {}: {} is no piece", rank + 1, Quote({&letter, 1}));
      if (file < 8) position.Add(ColorOfLetter(letter), kind, SquareAt(file, rank));
      ++file;
    }
    if (file != 8) return Invalid("rank {} has {} squares, not 8", rank + 1, file);
  }
  return absl::OkStatus();
}

// The rook that K or Q stands for, as a set that may be empty.
Bitboard OutermostRook(const Position& position, Color color, Wing wing) {
  const Bitboard queenside = position.pieces(color, kKing) - 1;
  const Bitboard rooks = position.pieces(color, kRook) & RankSquares(HomeRank(color)) &
                         (wing == Wing::kQueenside ? queenside : ~queenside);
  if (rooks == 0) return 0;
  return Bit(wing == Wing::kQueenside ? Lowest(rooks) : Highest(rooks));
}

absl::StatusOr<Bitboard> ReadCastling(std::string_view field, const Position& position) {
  Bitboard rooks = 0;
  for (const char letter : field) {
    const Color color = ColorOfLetter(letter);
    const int lower = letter | 0x20;
    if (lower == 'k' || lower == 'q') {
      rooks |= OutermostRook(position, color, lower == 'k' ? Wing::kKingside : Wing::kQueenside);
    } else if (lower >= 'a' && lower <= 'h') {
      if (!position.chess960() && lower != 'a' && lower != 'h') {
        return Invalid("the castling rights {} need chess960", Quote(field));
      }
      rooks |= Bit(SquareAt(lower - 'a', HomeRank(color)));
    } else if (letter != '-') {
      return Invalid("expected castling rights such as KQkq or -, found {}", Quote(field));
    }
  }
  return rooks;
}

absl::StatusOr<uint32_t> ReadCounter(std::string_view field, std::string_view name) {
  constexpr uint32_t kMost = 1'000'000;
  uint32_t value = 0;
  const char* end = field.data() + field.size();
  const std::from_chars_result read = std::from_chars(field.data(), end, value);
  if (read.ec != std::errc() || read.ptr != end || value > kMost) {
    return Invalid("expected a {} from 0 to {}, found {}", name, kMost, Quote(field));
  }
  return value;
}

std::string PlacementField(const Position& position) {
  std::string field;
  for (int rank = 7; rank >= 0; --rank) {
    for (int file = 0; file < 8; ++file) {
      const Square square = SquareAt(file, rank);
      if (position.KindAt(square) != kNoKind) {
        field += KindLetter(position.KindAt(square), position.ColorAt(square));
      } else if (file > 0 && position.KindAt(square - 1) == kNoKind) {
        ++field.back();
      } else {
        field += '1';
      }
    }
    if (rank > 0) field += '/';
  }
  return field;
}

std::string CastlingField(const Position& position) {
  std::string field;
  for (const Color color : kColors) {
    for (const Wing wing : kWings) {
      const Square rook = position.CastlingRook(color, wing);
      if (rook == kNoSquare) continue;
      field += Bit(rook) == OutermostRook(position, color, wing)
                   ? KindLetter(wing == Wing::kKingside ? kKing : kQueen, color)
                   : static_cast<char>((color == kWhite ? 'A' : 'a') + FileOf(rook));
    }
  }
  return field.empty() ? "-" : field;
}

Position OpeningPosition(const std::array<Kind, 8>& home_rank, bool chess960) {
  Position position(chess960);
  for (const Color color : kColors) {
    for (int file = 0; file < 8; ++file) {
      const Square home = SquareAt(file, HomeRank(color));
      position.Add(color, home_rank[file], home);
      position.Add(color, kPawn, home + Forward(color));
    }
  }
  position.Arrange({.castling_rooks = position.pieces(kRook)});
  return position;
}

}  // namespace

absl::StatusOr<Position> ParseFen(std::string_view fen, bool chess960) {
  std::vector<std::string> fields =
      absl::StrSplit(std::string(fen), absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  constexpr std::array kDefaults = {"", "", "-", "-", "0", "1"};
  if (fields.size() < 2 || fields.size() > kDefaults.size()) {
    return Invalid("expected the pieces, the side to move and up to 4 more fields, found {}",
                   Quote(fen));
  }
  fields.insert(fields.end(), kDefaults.begin() + fields.size(), kDefaults.end());

  Position position(chess960);
  RETURN_IF_ERROR(ReadPlacement(fields[0], position));
  if (fields[1] != "w" && fields[1] != "b") {
    return Invalid("expected w or b for the side to move, found {}", Quote(fields[1]));
  }
  Situation situation{.to_move = fields[1] == "w" ? kWhite : kBlack,
                      .en_passant = ParseSquare(fields[3]).value_or(kNoSquare)};
  ASSIGN_OR_RETURN(situation.castling_rooks, ReadCastling(fields[2], position));
  if (situation.en_passant == kNoSquare && fields[3] != "-") {
    return Invalid("expected an en passant square or -, found {}", Quote(fields[3]));
  }
  ASSIGN_OR_RETURN(situation.quiet_half_moves, ReadCounter(fields[4], "half-move clock"));
  ASSIGN_OR_RETURN(situation.move_number, ReadCounter(fields[5], "move number"));
  situation.move_number = std::max(situation.move_number, 1U);
  position.Arrange(situation);
  return position;
}

std::string ToFen(const Position& position) {
  const Situation& situation = position.situation();
  return fmt::format("{} {} {} {} {} {}", PlacementField(position),
                     situation.to_move == kWhite ? 'w' : 'b', CastlingField(position),
                     situation.en_passant == kNoSquare ? "-" : SquareName(situation.en_passant),
                     situation.quiet_half_moves, situation.move_number);
}

const Position& StandardPosition() {
  static const Position kPosition = OpeningPosition(
      {kRook, kKnight, kBishop, kQueen, kKing, kBishop, kKnight, kRook}, /*chess960=*/false);
  return kPosition;
}

Position Chess960Position(uint32_t number) {
  std::array<Kind, 8> rank{};
  const auto put_on_free_file = [&](Kind kind, int skipped) {
    for (Kind& file : rank) {
      if (file == kNoKind && skipped-- == 0) file = kind;
    }
  };
  // The second knight's place is counted with the first already on the board.
  constexpr std::array<std::pair<int, int>, 10> kKnights = {
      {{0, 0}, {0, 1}, {0, 2}, {0, 3}, {1, 1}, {1, 2}, {1, 3}, {2, 2}, {2, 3}, {3, 3}}};
  rank[number % 4 * 2 + 1] = kBishop;
  rank[number / 4 % 4 * 2] = kBishop;
  put_on_free_file(kQueen, static_cast<int>(number / 16 % 6));
  put_on_free_file(kKnight, kKnights[number / 96].first);
  put_on_free_file(kKnight, kKnights[number / 96].second);
  for (const Kind kind : {kRook, kKing, kRook}) put_on_free_file(kind, 0);
  return OpeningPosition(rank, /*chess960=*/true);
}

}  // namespace scoresheet::chess
