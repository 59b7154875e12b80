// Bots that play whole matches, ready to import.

#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/fold.h"
#include "engine/core/ruleset.h"
#include "scoresheet/v1/log_service.pb.h"

namespace scoresheet {

// The same simulation gives the same matches, on any machine and any number of threads.
struct Simulation {
  v1::MatchSpec spec;  // What the matches share. Its game, version and seed are filled in.
  std::string seed;    // Match i, from 1, has the seed "SEED/i".
  uint32_t matches = 1;
  uint32_t max_turns = 10'000;  // A match that gets this far is left open.
};

// Plays match `index`, from 1.
absl::StatusOr<v1::ImportedMatch> PlayMatch(const Ruleset& ruleset, const Simulation& simulation,
                                            uint32_t index);

// Plays the same match, and keeps only where it ends.
absl::StatusOr<Fold> PlayToEnd(const Ruleset& ruleset, const Simulation& simulation,
                               uint32_t index);

// Plays all the matches, on every core, and gives them to `take` in order, on the caller's thread.
// It stops at the first failure, or when `take` returns false.
absl::Status Simulate(const Ruleset& ruleset, const Simulation& simulation,
                      const std::function<bool(v1::ImportedMatch)>& take);

}  // namespace scoresheet
