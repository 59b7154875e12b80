#include "tools/bots/simulation.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "engine/core/fold.h"
#include "engine/core/playout.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

// Deals out match numbers to the players, and puts their matches back in order. It lets them get
// only so far ahead of the reader.
class Schedule {
 public:
  using Played = absl::StatusOr<v1::ImportedMatch>;

  Schedule(uint32_t matches, uint32_t lead) : matches_(matches), lead_(lead) {}

  // The next match to play. Empty when there is none.
  std::optional<uint32_t> Deal() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return dealt_ >= matches_ || dealt_ - taken_ < lead_; });
    if (dealt_ >= matches_) return std::nullopt;
    return ++dealt_;
  }

  void Put(uint32_t index, Played match) {
    const std::scoped_lock lock(mutex_);
    played_.emplace(index, std::move(match));
    changed_.notify_all();
  }

  Played TakeNext() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return played_.contains(taken_ + 1); });
    changed_.notify_all();
    return std::move(played_.extract(++taken_).mapped());
  }

  void Stop() {
    const std::scoped_lock lock(mutex_);
    matches_ = 0;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  uint32_t matches_;
  const uint32_t lead_;
  uint32_t dealt_ = 0;
  uint32_t taken_ = 0;
  std::map<uint32_t, Played> played_;
};

v1::MatchSpec SimulatedSpec(const Ruleset& ruleset, const Simulation& simulation, uint32_t index) {
  v1::MatchSpec spec = simulation.spec;
  spec.set_game(ruleset.info().name);
  spec.set_version(ruleset.info().version);
  spec.set_seed(fmt::format("{}/{}", simulation.seed, index));
  return spec;
}

// Adds the actions to `log`, unless that is null.
absl::StatusOr<Fold> LetBotsPlay(const Ruleset& ruleset, const v1::MatchSpec& spec,
                                 uint32_t max_turns, v1::ImportedMatch* log) {
  ASSIGN_OR_RETURN(Terms terms, ReadTerms(ruleset, spec, /*drawn_seed=*/{}));
  ASSIGN_OR_RETURN(Fold fold, Fold::Start(std::move(terms)));
  Playout bots(fold, Sha256({"bots for ", spec.seed()}));
  while (fold.turn() < max_turns) {
    std::optional<v1::NewEvent> action = bots.Next(fold);
    RETURN_IF_ERROR(bots.status());
    if (!action) break;
    ASSIGN_OR_RETURN(Event event, fold.Resolve(*action));
    RETURN_IF_ERROR(fold.Apply(event));
    if (log != nullptr) *log->add_events() = *std::move(action);
  }
  return fold;
}

}  // namespace

absl::StatusOr<v1::ImportedMatch> PlayMatch(const Ruleset& ruleset, const Simulation& simulation,
                                            uint32_t index) {
  if (ruleset.info().log_only)
    return Invalid("{} has no rules for bots to play by", ruleset.info().name);
  v1::ImportedMatch match;
  match.set_simulated(true);
  *match.mutable_spec() = SimulatedSpec(ruleset, simulation, index);
  RETURN_IF_ERROR(LetBotsPlay(ruleset, match.spec(), simulation.max_turns, &match).status());
  return match;
}

absl::StatusOr<Fold> PlayToEnd(const Ruleset& ruleset, const Simulation& simulation,
                               uint32_t index) {
  return LetBotsPlay(ruleset, SimulatedSpec(ruleset, simulation, index), simulation.max_turns,
                     nullptr);
}

absl::Status Simulate(const Ruleset& ruleset, const Simulation& simulation,
                      const std::function<bool(v1::ImportedMatch)>& take) {
  const uint32_t threads = std::max(1U, std::thread::hardware_concurrency());
  Schedule schedule(simulation.matches, /*lead=*/16 * threads);
  std::vector<std::thread> players(threads);
  for (std::thread& player : players) {
    player = std::thread([&] {
      while (const auto index = schedule.Deal()) {
        schedule.Put(*index, PlayMatch(ruleset, simulation, *index));
      }
    });
  }

  absl::Status status;
  for (uint32_t taken = 0; taken < simulation.matches; ++taken) {
    Schedule::Played match = schedule.TakeNext();
    status = match.status();
    if (!status.ok() || !take(*std::move(match))) break;
  }
  schedule.Stop();
  for (std::thread& player : players) player.join();
  return status;
}

}  // namespace scoresheet
