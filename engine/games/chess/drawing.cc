#include <fmt/format.h>

#include "engine/games/chess/clock.h"
#include "engine/games/chess/grants.h"
#include "engine/games/chess/messages.h"
#include "engine/games/chess/text.h"

namespace scoresheet::chess {
namespace {

std::string Standing(const v1::State& state) {
  const Color to_move = FromProto(state.to_move());
  std::string line = state.last_move().empty() ? "" : fmt::format("After {}: ", state.last_move());
  if (state.ending() == "checkmate" || state.ending() == "king captured" ||
      state.ending() == kTimeout) {
    return line + fmt::format("{} wins, {}", SideName(Opponent(to_move)), state.ending());
  }
  if (!state.ending().empty()) return line + "Drawn by " + state.ending();
  line += fmt::format("{} to move", SideName(to_move));
  if (state.check()) line += ", in check";
  if (!state.claimable_draw().empty())
    line += ", and may claim a draw by " + state.claimable_draw();
  return line;
}

std::string Legend(const v1::Piece& piece) {
  return fmt::format("* {} {} {}: HP {}/{}{}{}\n", piece.square(),
                     ColorName(FromProto(piece.color())), KindName(FromProto(piece.piece())),
                     Decimal(piece.hp_milli()), Decimal(piece.max_hp_milli()),
                     piece.modifiers().empty() ? "" : ", ", fmt::join(piece.modifiers(), ", "));
}

}  // namespace

std::string DrawBoard(const v1::State& state) {
  std::string legend;
  std::array<std::string, kSquares> cells;
  cells.fill(". ");
  for (const v1::Piece& piece : state.pieces()) {
    const std::optional<Square> square = ParseSquare(piece.square());
    if (!square) continue;
    cells[*square][0] = KindLetter(FromProto(piece.piece()), FromProto(piece.color()));
    if (piece.modifiers().empty() && piece.hp_milli() == piece.max_hp_milli()) continue;
    cells[*square][1] = '*';
    legend += Legend(piece);
  }

  if (state.has_time_left()) {
    legend += fmt::format("Clocks: White {} s, Black {} s\n", Decimal(state.time_left().white_ms()),
                          Decimal(state.time_left().black_ms()));
  }

  constexpr std::string_view kEdge = "  +-------------------------+\n";
  std::string text(kEdge);
  for (int rank = 7; rank >= 0; --rank) {
    text += fmt::format("{} |", rank + 1);
    for (int file = 0; file < 8; ++file) text += " " + cells[SquareAt(file, rank)];
    text += " |\n";
  }
  return fmt::format("{}{}    a  b  c  d  e  f  g  h\n{}{}\n{}\n", text, kEdge, legend,
                     Standing(state), state.fen());
}

}  // namespace scoresheet::chess
