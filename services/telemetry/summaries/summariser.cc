#include "services/telemetry/summaries/summariser.h"

#include <pthread.h>
#include <sched.h>

#include "engine/core/status.h"
#include "services/base/requester.h"

namespace scoresheet {

absl::Status Summariser::WorkInBackground(const std::stop_token& stop) {
  if (Clock::now() < back_off_until_) return absl::OkStatus();

  // Linux treats a core that runs only such threads as idle. If this fails, the thread merely keeps
  // its normal priority.
  const sched_param no_priority{};
  pthread_setschedparam(pthread_self(), SCHED_IDLE, &no_priority);

  const Requester server = CurrentRequester();
  // One checkpoint's failure does not stop the other: a rebuild is what repairs damaged summaries.
  absl::Status failure;
  for (bool more = true; more && !stop.stop_requested();) {
    more = false;
    failure = absl::OkStatus();
    for (const CheckpointLock* lock : {&current_, &rebuild_}) {
      const auto cancelled = [&stop, lock] { return stop.stop_requested() || lock->callers > 0; };
      if (cancelled()) continue;
      const RequesterScope time_slice(server);  // Each step gets a whole one.
      const absl::StatusOr<bool> done = Step(*lock, {.all_cores = false, .cancelled = cancelled});
      if (IsConflict(done.status())) {  // Another server is doing the work.
        back_off_until_ = Clock::now() + std::chrono::seconds(10);
        return absl::OkStatus();
      }
      if (!absl::IsCancelled(done.status())) failure.Update(done.status());
      more = more || !done.value_or(true);
    }
  }
  return failure;
}

absl::StatusOr<bool> Summariser::Step(const CheckpointLock& lock,
                                      const summaries::ExecutionPolicy& policy) {
  if (&lock == &current_) return summaries::ContinueCatchUp(repository_, now_ms_(), policy);
  ASSIGN_OR_RETURN(const bool built, summaries::ContinueRebuild(repository_, now_ms_(), policy));
  return built ? summaries::DeleteOldGenerations(repository_.store()) : false;
}

absl::StatusOr<bool> Summariser::StepForCaller(CheckpointLock& lock) {
  absl::StatusOr<bool> done = lock.Run([&] { return Step(lock, {}); });
  if (IsConflict(done.status())) return false;
  return done;
}

}  // namespace scoresheet
