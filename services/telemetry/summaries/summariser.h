// Schedules the steps of steps.h. None of this is needed for the counts to be right: it only keeps
// updates from delaying appends, and avoids duplicate work.

#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "engine/core/mutex.h"
#include "services/telemetry/summaries/steps.h"

namespace scoresheet {

// Thread-safe.
class Summariser {
 public:
  Summariser(const MatchRepository& repository, std::function<int64_t()> now_ms)
      : repository_(repository), now_ms_(std::move(now_ms)) {}

  // The work of a periodic task: does all that is due, and gives its thread the lowest priority.
  absl::Status WorkInBackground(const std::stop_token& stop);

  // For a caller who waits: one step, now, on all cores. They return whether all is done.
  absl::StatusOr<bool> CatchUp() { return StepForCaller(current_); }
  absl::StatusOr<bool> Rebuild() { return StepForCaller(rebuild_); }  // After BeginRebuild.

  // Runs `read` while this server pauses its own updates.
  absl::Status WhilePaused(const std::function<absl::Status()>& read) { return current_.Run(read); }

  const MatchRepository& repository() const { return repository_; }
  int64_t now_ms() const { return now_ms_(); }

 private:
  using Clock = std::chrono::steady_clock;

  // The work on one checkpoint. Callers run one at a time, and the background task yields to them.
  struct CheckpointLock {
    template <typename Work>
    std::invoke_result_t<Work> Run(const Work& work) {
      ++callers;
      const MutexLock lock(mutex);
      auto result = work();
      --callers;
      return result;
    }

    Mutex mutex;  // Guards no data: it serialises the callers' work.
    std::atomic<int> callers = 0;
  };

  absl::StatusOr<bool> StepForCaller(CheckpointLock& lock);
  absl::StatusOr<bool> Step(const CheckpointLock& lock, const summaries::ExecutionPolicy& policy);

  const MatchRepository repository_;
  const std::function<int64_t()> now_ms_;
  CheckpointLock current_;
  CheckpointLock rebuild_;
  Clock::time_point back_off_until_;  // Of the background task.
};

}  // namespace scoresheet
