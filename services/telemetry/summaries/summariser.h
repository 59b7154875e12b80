// Decides who takes the steps of steps.h, and when. None of this is needed for the counts to be
// right: it only keeps upkeep out of the way of play, and work from being done twice.

#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <mutex>

#include "absl/status/statusor.h"
#include "services/telemetry/summaries/steps.h"

namespace scoresheet {

// Thread-safe, but for `Tick`.
class Summariser {
 public:
  Summariser(const MatchRepository& repository, std::function<int64_t()> now_ms);
  ~Summariser();

  // A chore. If work is due, it starts a thread of the lowest priority for it. It returns how the
  // last such work ended.
  absl::Status Tick();

  // For a caller who waits: one step, now, on all cores. They return whether all is done.
  absl::StatusOr<bool> CatchUp();
  absl::StatusOr<bool> Rebuild();  // After summaries::BeginRebuild.

  // Runs `read` while this server holds back its own upkeep.
  absl::Status WhilePaused(const std::function<absl::Status()>& read);

  const MatchRepository& repository() const { return repository_; }
  int64_t now_ms() const { return now_ms_(); }

 private:
  using Clock = std::chrono::steady_clock;

  // The work on one checkpoint. Callers take turns, and the background gives way to them.
  struct Lane {
    absl::Status Run(const std::function<absl::Status()>& work);

    std::mutex turn;
    std::atomic<int> callers = 0;
  };

  absl::StatusOr<bool> StepForCaller(Lane& lane);
  absl::StatusOr<bool> Step(const Lane& lane, const summaries::Effort& effort);
  absl::StatusOr<bool> HasWork() const;
  absl::Status WorkInBackground();

  const MatchRepository repository_;
  const std::function<int64_t()> now_ms_;
  Lane current_;
  Lane rebuild_;
  std::atomic<bool> stopping_ = false;
  Clock::time_point next_look_;
  absl::Status last_result_;
  std::future<absl::Status> background_;
};

}  // namespace scoresheet
