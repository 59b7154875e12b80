#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "engine/core/effect.h"
#include "engine/core/event.h"
#include "engine/core/match_clock.h"
#include "engine/core/random.h"

namespace scoresheet {

// Whether a start or an event is new, or was accepted before. Rules that run on a budget get a far
// larger one for a replay, so that what was stored always folds. It must change nothing else.
enum class Pass { kAdmission, kReplay };

// The fold's own state that rules of API version 2 share in. They work on a copy, which a refusal
// discards.
struct Turn {
  uint32_t number = 0;
  Sender sender = Sender::kServer;
  uint32_t seats = 0;
  SeatSet eliminated = 0;
  MatchClock clock;
};

// All that a rule may reach outside its own state.
class Context {
 public:
  Context(Random& random, std::vector<Effect>* effects, Pass pass = Pass::kAdmission,
          Turn* turn = nullptr)
      : random_(random), effects_(effects), pass_(pass), turn_(turn) {}

  Random& random() { return random_; }
  Pass pass() const { return pass_; }

  // Takes a function that makes the effect, so that a fold with effects off pays nothing.
  void Emit(const std::invocable auto& make_effect) {
    if (effects_ != nullptr) effects_->push_back(make_effect());
  }

  // The rest needs RulesetInfo::api_version 2.

  uint32_t turn();   // Its number; 0 at the start.
  int64_t now_ms();  // Since the match began, by the recorded times.
  Sender sender();   // At the start, the server.

  // Has Game::OnTimer called once, `ms` from now. Setting a name again replaces it.
  void SetTimer(std::string_view name, int64_t ms, Audience audience = {});
  void ClearTimer(std::string_view name);

  // The seat can no longer act, resign or propose, and no draw or swap waits for it.
  void Eliminate(Seat seat);

  // Marks an earlier turn as undone, so that its effects leave every figure. Putting the state back
  // is the game's own job.
  void Retract(int64_t turn);

  // The first misuse of these, which fails the event.
  const absl::Status& status() const { return status_; }

 private:
  bool HasTurn();

  Random& random_;
  std::vector<Effect>* effects_;
  Pass pass_;
  Turn* turn_;
  absl::Status status_;
};

}  // namespace scoresheet
