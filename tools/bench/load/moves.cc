#include "tools/bench/load/moves.h"

#include <algorithm>
#include <random>

#include "engine/games/chess/fen.h"
#include "engine/games/chess/moves.h"
#include "engine/games/chess/notation.h"
#include "scoresheet/chess/v1/chess.pb.h"
#include "tools/client/events.h"

namespace scoresheet::load {
namespace {

// Avoids checks, so that the game never ends.
chess::Move ChooseMove(const chess::Position& position, std::mt19937_64& random) {
  std::vector<chess::Move> legal = chess::LegalMoves(position);
  std::shuffle(legal.begin(), legal.end(), random);
  const auto is_quiet = [&](chess::Move move) {
    chess::Position after = position;
    after.Play(move);
    return std::popcount(after.occupied()) == std::popcount(position.occupied()) &&
           !after.in_check() && chess::HasLegalMove(after);
  };
  const auto quiet = std::ranges::find_if(legal, is_quiet);
  return quiet != legal.end() ? *quiet : legal.at(0);
}

}  // namespace

Moves::Moves(uint32_t count) {
  std::mt19937_64 random(1);
  chess::Position position = chess::StandardPosition();
  for (uint32_t turn = 0; turn < count; ++turn) {
    const chess::Move move = ChooseMove(position, random);
    position.Play(move);
    chess::v1::Action action;
    action.set_move(chess::ToUci(move));
    v1::NewEvent& event =
        *events.emplace_back(google::protobuf::Arena::CreateMessage<v1::NewEvent>(&arena));
    event = Act(turn % 2, action);
    event.set_number(turn / 2 + 1);
    bytes.push_back(event.SerializeAsString());
  }
}

}  // namespace scoresheet::load
