#include "tools/bots/trial.h"

#include <algorithm>
#include <cmath>

#include "engine/core/status.h"
#include "services/base/executor.h"

namespace scoresheet {
namespace {

struct TrialMatch {
  uint32_t seats = 0;
  uint32_t turns = 0;
  bool finished = false;
  SeatSet winners = 0;
};

absl::StatusOr<TrialMatch> PlayArm(const TrialArm& arm, uint32_t index) {
  ASSIGN_OR_RETURN(const Fold fold, PlayToEnd(*arm.ruleset, arm.simulation, index));
  TrialMatch match{fold.terms().seats, fold.turn(), fold.finished()};
  if (!fold.finished()) return match;
  for (const Seat seat : fold.outcome()->winners) match.winners |= SeatBit(seat);
  return match;
}

absl::Status CountPair(const TrialMatch& without, const TrialMatch& with, TrialResult& result) {
  if (without.seats != with.seats) return Invalid("the patch changes the number of seats");
  result.without.open += without.finished ? 0 : 1;
  result.with.open += with.finished ? 0 : 1;
  result.acted = result.acted || without.turns + with.turns > 0;
  result.seats.resize(with.seats);
  if (!without.finished || !with.finished) {
    ++result.left_out;
    return absl::OkStatus();
  }
  result.without.turns += without.turns;
  result.with.turns += with.turns;
  for (Seat seat = 0; seat < with.seats; ++seat) {
    PairedWins& wins = result.seats[seat];
    const bool won_with = (with.winners & SeatBit(seat)) != 0;
    if ((without.winners & SeatBit(seat)) != 0) {
      ++(won_with ? wins.both : wins.only_without);
    } else {
      ++(won_with ? wins.only_with : wins.neither);
    }
  }
  return absl::OkStatus();
}

}  // namespace

PairedDifference DifferenceIn(const PairedWins& wins) {
  constexpr double kZ95 = 1.959963984540054;
  const double gained = static_cast<double>(wins.only_with) + 0.5;
  const double lost = static_cast<double>(wins.only_without) + 0.5;
  const double pairs = static_cast<double>(wins.pairs()) + 2;
  const double net = gained - lost;
  const double reach = kZ95 * std::sqrt(gained + lost - net * net / pairs);
  return {.estimate = net / static_cast<double>(wins.pairs()),
          .low = std::max(-1.0, (net - reach) / pairs),
          .high = std::min(1.0, (net + reach) / pairs)};
}

absl::StatusOr<TrialResult> RunTrial(const TrialArm& without, const TrialArm& with,
                                     const std::function<void(uint32_t)>& progress) {
  constexpr uint32_t kPairsPerCore = 64;
  const uint32_t pairs = without.simulation.matches;
  TrialResult result;
  for (uint32_t done = 0; done < pairs; progress(done)) {
    const size_t batch = std::min<size_t>(pairs - done, kPairsPerCore * CoreCount());
    std::vector<absl::StatusOr<TrialMatch>> played(2 * batch);
    ParallelFor(played.size(), [&](size_t i) {
      played[i] = PlayArm(i % 2 == 0 ? without : with, done + i / 2 + 1);
    });
    for (size_t i = 0; i < played.size(); i += 2, ++done) {
      RETURN_IF_ERROR(played[i].status());
      RETURN_IF_ERROR(Within("with the patch", played[i + 1].status()));
      RETURN_IF_ERROR(CountPair(*played[i], *played[i + 1], result));
    }
  }
  return result;
}

}  // namespace scoresheet
