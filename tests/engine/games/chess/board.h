#pragma once

#include <fmt/core.h>

#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/core/payload.h"
#include "engine/core/profile.h"
#include "engine/games/chess/chess.h"
#include "scoresheet/chess/v1/chess.pb.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

namespace scoresheet::chess {

// White's rook on d1 faces the piece on d5.
inline constexpr char kRookAndKnight[] = "7k/8/8/3n4/8/8/8/K2R4 w";
inline constexpr char kRookAndQueen[] = "7k/8/8/3q4/8/8/8/K2R4 w";

inline constexpr char kEverything[] = R"({"presets":["short-range","piece-hp"],
  "per_type":[
    {"color":"WHITE","piece":"PAWN","directions":["LEFT","BACKWARD","DIAGONAL_FR"],"promotion":"ROOK"},
    {"color":"BLACK","piece":"PAWN","hp_bonus":-1,"directions":["BACKWARD"],"promotion":"DISABLED"},
    {"color":"BLACK","piece":"KING","capture_flags":["CAN_CAPTURE_OWN"]},
    {"color":"WHITE","piece":"QUEEN","range_bonus":2,"capture_flags":["CAN_CAPTURE_OWN"]}],
  "per_instance":[{"square":"h8","damage_resistance_permille":400,"range_bonus":4},
                  {"square":"d7","capture_flags":["CANNOT_BE_CAPTURED"]}]})";

inline std::string OnSquare(std::string_view square, std::string_view values) {
  return fmt::format(R"({{"per_instance":[{{"square":"{}",{}}}]}})", square, values);
}

inline std::string Preset(std::string_view name) {
  return fmt::format(R"({{"presets":["{}"]}})", name);
}

inline MessagePtr ProfileOf(std::string_view json) {
  return test::Must(WholeProfile(Rules(), JsonPayload(json)));
}

// A table at which moves are played by whoever is to move.
class Board : public test::Table {
 public:
  explicit Board(std::string_view fen = "", std::string_view profile = "{}", bool chess960 = false)
      : Table(test::Must(Open(fen, profile, chess960))) {}

  explicit Board(Table table) : Table(std::move(table)) {}

  static absl::StatusOr<Table> Open(std::string_view fen, std::string_view profile = "{}",
                                    bool chess960 = false) {
    return Start(Rules(), Options{fmt::format(R"({{"fen":"{}","chess960":{}}})", fen, chess960),
                                  std::string(profile)});
  }

  absl::Status Try(std::string_view move) {
    return Act(ToMove(), fmt::format(R"({{"move":"{}"}})", move));
  }

  // Moves with spaces between them. It stops at the first refusal.
  absl::Status Play(const std::string& moves) {
    std::istringstream words(moves);
    for (std::string move; words >> move;) RETURN_IF_ERROR(Try(move));
    return absl::OkStatus();
  }

  absl::Status Claim() { return Act(ToMove(), R"({"claim_draw":{}})"); }

  std::string San(const std::string& move) const {
    v1::Action action;
    action.set_move(move);
    return fold().game().Describe(ToMove(), test::Must(fold().game().Resolve(ToMove(), action)));
  }

  v1::State State() const { return View<v1::State>(); }
  std::string Fen() const { return State().fen(); }
  Seat ToMove() const { return State().to_move() == v1::COLOR_WHITE ? 0 : 1; }

  // The empty message on an empty square.
  v1::Piece At(std::string_view square) const {
    const v1::State state = State();
    for (const v1::Piece& piece : state.pieces()) {
      if (piece.square() == square) return piece;
    }
    return {};
  }
};

}  // namespace scoresheet::chess
