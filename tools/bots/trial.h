// A paired trial of a patch: bots play each seed twice, without it and with it. The dice that the
// two matches share cancel out, so far fewer matches show a difference than two separate runs need.

#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/bots/simulation.h"

namespace scoresheet {

// One side of a trial. The two sides' simulations differ only in their profiles.
struct TrialArm {
  const Ruleset* ruleset = nullptr;
  Simulation simulation;
};

// How one seat did, in the pairs of matches that both ended. A draw is not a win.
struct PairedWins {
  uint64_t both = 0;
  uint64_t only_without = 0;
  uint64_t only_with = 0;
  uint64_t neither = 0;

  uint64_t pairs() const { return both + only_without + only_with + neither; }
  uint64_t wins_without() const { return both + only_without; }
  uint64_t wins_with() const { return both + only_with; }
};

// The win rate with the patch less that without, and its 95% interval.
struct PairedDifference {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

// The interval is Agresti and Min's: Wald's for paired proportions, after adding a half to each of
// the four counts, so that it does not shrink to nothing when no pair differs. There must be a
// pair.
PairedDifference DifferenceIn(const PairedWins& wins);

struct TrialResult {
  struct Side {
    uint64_t turns = 0;  // In the pairs that both ended.
    uint64_t open = 0;   // Matches that reached the turn limit, or in which nobody could act.
  };

  std::vector<PairedWins> seats;
  uint64_t left_out = 0;  // Pairs in which a match is open, and so is neither won nor lost.
  bool acted = false;     // Some match had a turn.
  Side without;
  Side with;
};

// Plays on every core, and tells `progress` how many pairs are done, on the caller's thread.
absl::StatusOr<TrialResult> RunTrial(const TrialArm& without, const TrialArm& with,
                                     const std::function<void(uint32_t)>& progress);

}  // namespace scoresheet
