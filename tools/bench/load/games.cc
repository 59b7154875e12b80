#include "tools/bench/load/games.h"

#include <algorithm>
#include <map>
#include <random>

#include "engine/core/status.h"
#include "engine/games/chess/fen.h"
#include "engine/games/chess/moves.h"
#include "engine/games/chess/notation.h"
#include "scoresheet/chess/v1/chess.pb.h"
#include "tools/client/events.h"
#include "tools/formats/match_source.h"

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

// Makes the events fit for live play.
void NumberAndSerialise(Game& game) {
  std::map<int64_t, uint32_t> sent;
  for (v1::NewEvent& event : game.events) {
    event.clear_at();
    event.set_number(++sent[event.sender() == v1::SENDER_REFEREE ? -1 : int64_t{event.seat()}]);
    game.bytes.push_back(event.SerializeAsString());
  }
}

}  // namespace

Game EndlessGame(uint32_t moves) {
  Game game;
  game.spec.set_game("chess");
  std::mt19937_64 random(1);
  chess::Position position = chess::StandardPosition();
  for (uint32_t turn = 0; turn < moves; ++turn) {
    const chess::Move move = ChooseMove(position, random);
    position.Play(move);
    chess::v1::Action action;
    action.set_move(chess::ToUci(move));
    game.events.push_back(Act(turn % 2, action));
  }
  NumberAndSerialise(game);
  return game;
}

absl::StatusOr<std::vector<Game>> ReadGames(const std::string& path) {
  ASSIGN_OR_RETURN(const auto source, OpenMatchSource(path));
  std::vector<Game> games;
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<ReadMatch> read, source->Next());
    if (!read) return games;
    RETURN_IF_ERROR(read->status);
    const v1::ImportedMatch& match = *read->match;
    Game& game =
        games.emplace_back(Game{match.spec(), {match.events().begin(), match.events().end()}});
    if (match.has_result()) {
      game.events.emplace_back().set_sender(v1::SENDER_REFEREE);
      game.events.back().mutable_end()->set_reason(v1::END_REASON_DECLARED);
      *game.events.back().mutable_end()->mutable_winners() = match.result().winners();
    }
    NumberAndSerialise(game);
  }
}

}  // namespace scoresheet::load
