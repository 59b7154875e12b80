// What chess costs in the engine alone: bot games, written in SAN, folded as an import folds them.
// Iteration counts are fixed, so that two builds can also be compared by counting instructions.

#include "engine/games/chess/chess.h"

#include <benchmark/benchmark.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <string>
#include <vector>

#include "engine/core/fold.h"
#include "engine/core/playout.h"
#include "engine/games/chess/fen.h"
#include "engine/games/chess/moves.h"
#include "scoresheet/chess/v1/chess.pb.h"

namespace scoresheet {
namespace {

struct PlayedGame {
  Terms terms;
  std::vector<chess::v1::Action> actions;
  std::vector<Event> log;
};

PlayedGame PlayGame(int number, int version) {
  PlayedGame game{ReadTerms(chess::Rules(version), {}, {}).value()};
  Fold fold = Fold::Start(game.terms).value();
  Playout playout(fold, Sha256({std::to_string(number)}));
  while (const std::optional<v1::NewEvent> request = playout.Next(fold)) {
    Event event = fold.Resolve(*request).value();
    auto action = As<chess::v1::Action>(*fold.ruleset().Unpack(event.body).value());
    if (action.has_move()) action.set_move(fold.game().Describe(event.seat, event.body));
    if (!fold.Apply(event).ok()) std::abort();
    game.actions.push_back(action);
    game.log.push_back(event);
  }
  return game;
}

// The same games under each version.
std::vector<PlayedGame> Games(int version) {
  std::vector<PlayedGame> games(20);
  for (int number = 0; PlayedGame & game : games) game = PlayGame(number++, version);
  return games;
}

// Not inlined, so that callgrind can be told to count these alone.
[[gnu::noinline]] void ImportGame(const PlayedGame& game) {
  Fold fold = Fold::Start(game.terms).value();
  for (const chess::v1::Action& action : game.actions) {
    const Seat seat = fold.turn() % 2;
    Event event{.seat = seat, .body = fold.game().Resolve(seat, action).value()};
    if (!fold.Apply(event).ok()) std::abort();
  }
}

[[gnu::noinline]] void ReplayGame(const PlayedGame& game) {
  Fold fold = Fold::Start(game.terms).value();
  for (const Event& event : game.log) {
    if (!fold.Replay(event).ok()) std::abort();
  }
}

// An item is a half-move.
void FoldGames(benchmark::State& state, void (*fold)(const PlayedGame&)) {
  const std::vector<PlayedGame> games = Games(1);
  int64_t half_moves = 0;
  while (state.KeepRunning()) {
    for (const PlayedGame& game : games) {
      fold(game);
      half_moves += static_cast<int64_t>(game.log.size());
    }
  }
  state.SetItemsProcessed(half_moves);
}
BENCHMARK_CAPTURE(FoldGames, import, ImportGame)->Iterations(100);
BENCHMARK_CAPTURE(FoldGames, replay, ReplayGame)->Iterations(100);

// The time that a plain profile takes under version 2, over version 1's. They take turns, so that
// the machine's noise falls on both.
void CompareVersions(benchmark::State& state, void (*fold)(const PlayedGame&)) {
  const std::array games = {Games(1), Games(2)};
  std::array<std::chrono::duration<double>, 2> spent{};
  while (state.KeepRunning()) {
    for (size_t i = 0; i < games.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      for (const PlayedGame& game : games[i]) fold(game);
      spent[i] += std::chrono::steady_clock::now() - start;
    }
  }
  state.counters["time_2_over_1"] = spent[1] / spent[0];
}
BENCHMARK_CAPTURE(CompareVersions, resolve_and_apply, ImportGame)->Iterations(200);
BENCHMARK_CAPTURE(CompareVersions, recorded, ReplayGame)->Iterations(200);

// An item is a position at the last depth.
void CountMoves(benchmark::State& state) {
  int64_t positions = 0;
  while (state.KeepRunning()) {
    positions += static_cast<int64_t>(chess::Perft(chess::StandardPosition(), 5));
  }
  state.SetItemsProcessed(positions);
}
BENCHMARK(CountMoves)->Iterations(1);

}  // namespace
}  // namespace scoresheet
