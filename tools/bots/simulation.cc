#include "tools/bots/simulation.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <optional>
#include <thread>
#include <vector>

#include "engine/core/fold.h"
#include "engine/core/mutex.h"
#include "engine/core/playout.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

// Hands match numbers to the worker threads, and returns their matches in order. For backpressure,
// they may get only `lead` matches ahead of the reader.
class MatchScheduler {
 public:
  using Played = absl::StatusOr<v1::ImportedMatch>;

  MatchScheduler(uint32_t matches, uint32_t lead) : matches_(matches), lead_(lead) {}

  // The next match to play. Empty when there is none.
  std::optional<uint32_t> Claim() {
    MutexLock lock(mutex_);
    while (claimed_ < matches_ && claimed_ - taken_ >= lead_) lock.Wait(changed_);
    if (claimed_ >= matches_) return std::nullopt;
    return ++claimed_;
  }

  void Put(uint32_t index, Played match) {
    const MutexLock lock(mutex_);
    played_.emplace(index, std::move(match));
    changed_.notify_all();
  }

  Played TakeNext() {
    MutexLock lock(mutex_);
    while (!played_.contains(taken_ + 1)) lock.Wait(changed_);
    changed_.notify_all();
    return std::move(played_.extract(++taken_).mapped());
  }

  void Stop() {
    const MutexLock lock(mutex_);
    matches_ = 0;
    changed_.notify_all();
  }

 private:
  Mutex mutex_;
  std::condition_variable changed_;
  uint32_t matches_ ABSL_GUARDED_BY(mutex_);
  const uint32_t lead_;
  uint32_t claimed_ ABSL_GUARDED_BY(mutex_) = 0;
  uint32_t taken_ ABSL_GUARDED_BY(mutex_) = 0;
  std::map<uint32_t, Played> played_ ABSL_GUARDED_BY(mutex_);
};

v1::MatchSpec SimulatedSpec(const Ruleset& ruleset, const Simulation& simulation, uint32_t index) {
  v1::MatchSpec spec = simulation.spec;
  spec.set_game(ruleset.info().name);
  spec.set_version(ruleset.info().version);
  spec.set_seed(fmt::format("{}/{}", simulation.seed, index));
  return spec;
}

// Adds the actions to `log`, unless that is null.
absl::StatusOr<Fold> PlayWithBots(const Ruleset& ruleset, const v1::MatchSpec& spec,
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
  RETURN_IF_ERROR(PlayWithBots(ruleset, match.spec(), simulation.max_turns, &match).status());
  return match;
}

absl::StatusOr<Fold> PlayToEnd(const Ruleset& ruleset, const Simulation& simulation,
                               uint32_t index) {
  return PlayWithBots(ruleset, SimulatedSpec(ruleset, simulation, index), simulation.max_turns,
                      nullptr);
}

absl::Status Simulate(const Ruleset& ruleset, const Simulation& simulation,
                      const std::function<bool(v1::ImportedMatch)>& take) {
  const uint32_t threads = std::max(1U, std::thread::hardware_concurrency());
  MatchScheduler scheduler(simulation.matches, /*lead=*/16 * threads);
  std::vector<std::thread> workers(threads);
  for (std::thread& worker : workers) {
    worker = std::thread([&] {
      while (const auto index = scheduler.Claim()) {
        scheduler.Put(*index, PlayMatch(ruleset, simulation, *index));
      }
    });
  }

  absl::Status status;
  for (uint32_t taken = 0; taken < simulation.matches; ++taken) {
    MatchScheduler::Played match = scheduler.TakeNext();
    status = match.status();
    if (!status.ok() || !take(*std::move(match))) break;
  }
  scheduler.Stop();
  for (std::thread& worker : workers) worker.join();
  return status;
}

}  // namespace scoresheet
