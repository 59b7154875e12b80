#include "services/telemetry/summaries/summariser.h"

#include <pthread.h>
#include <sched.h>

#include "engine/core/status.h"
#include "services/telemetry/summaries/pruned.h"

namespace scoresheet {
namespace {

constexpr auto kRest = std::chrono::seconds(1);

// After losing a race: another server is doing the work.
constexpr auto kRestForOthers = std::chrono::seconds(10);

bool LostRace(const absl::Status& status) { return ReasonOf(status) == v1::REASON_STALE_STATE; }

}  // namespace

Summariser::Summariser(const MatchRepository& repository, std::function<int64_t()> now_ms)
    : repository_(repository), now_ms_(std::move(now_ms)), next_look_(Clock::now() + kRest) {}

Summariser::~Summariser() {
  stopping_ = true;
  if (background_.valid()) background_.wait();
}

absl::Status Summariser::Tick() {
  if (background_.valid()) {
    if (background_.wait_for(Clock::duration::zero()) != std::future_status::ready) {
      return last_result_;
    }
    const absl::Status result = background_.get();
    next_look_ = Clock::now() + (LostRace(result) ? kRestForOthers : kRest);
    last_result_ = LostRace(result) ? absl::OkStatus() : result;
  }
  if (Clock::now() < next_look_) return last_result_;

  next_look_ = Clock::now() + kRest;
  const absl::StatusOr<bool> has_work = HasWork();
  if (!has_work.ok() || !*has_work) return last_result_ = has_work.status();
  background_ = std::async(std::launch::async, [this] { return WorkInBackground(); });
  return last_result_;
}

absl::StatusOr<bool> Summariser::HasWork() const {
  const Store& store = repository_.store();
  ASSIGN_OR_RETURN(const Row rebuild, summaries::ReadRow(store, summaries::kRebuildKey));
  if (rebuild.value) return true;
  ASSIGN_OR_RETURN(const auto checkpoint, summaries::ReadCurrentCheckpoint(store));
  ASSIGN_OR_RETURN(const bool caught_up, summaries::IsCaughtUp(repository_, checkpoint));
  if (!caught_up || checkpoint.has_leftovers) return true;
  return summaries::HasUnsettled(store);
}

absl::Status Summariser::WorkInBackground() {
  // Linux takes a core that runs only such threads for a free one. If this fails, upkeep merely
  // competes as an equal.
  const sched_param no_priority{};
  pthread_setschedparam(pthread_self(), SCHED_IDLE, &no_priority);

  // One lane's failure does not stop the other: a rebuild is the cure for damaged summaries.
  absl::Status failure;
  for (bool more = true; more && !stopping_;) {
    more = false;
    failure = absl::OkStatus();
    for (const Lane* lane : {&current_, &rebuild_}) {
      const auto give_up = [this, lane] { return stopping_ || lane->callers > 0; };
      if (give_up()) continue;
      const absl::StatusOr<bool> done = Step(*lane, {.all_cores = false, .give_up = give_up});
      if (LostRace(done.status())) return done.status();
      if (!absl::IsCancelled(done.status())) failure.Update(done.status());
      more = more || !done.value_or(true);
    }
  }
  return failure;
}

absl::StatusOr<bool> Summariser::Step(const Lane& lane, const summaries::Effort& effort) {
  if (&lane == &current_) return summaries::KeepUp(repository_, now_ms_(), effort);
  ASSIGN_OR_RETURN(const bool built, summaries::ContinueRebuild(repository_, now_ms_(), effort));
  return built ? summaries::SweepLeftovers(repository_.store()) : false;
}

absl::StatusOr<bool> Summariser::StepForCaller(Lane& lane) {
  bool done = false;
  absl::Status status = lane.Run([&]() -> absl::Status {
    ASSIGN_OR_RETURN(done, Step(lane, {}));
    return absl::OkStatus();
  });
  if (!status.ok() && !LostRace(status)) return status;
  return done;
}

absl::StatusOr<bool> Summariser::CatchUp() { return StepForCaller(current_); }

absl::StatusOr<bool> Summariser::Rebuild() { return StepForCaller(rebuild_); }

absl::Status Summariser::WhilePaused(const std::function<absl::Status()>& read) {
  return current_.Run(read);
}

absl::Status Summariser::Lane::Run(const std::function<absl::Status()>& work) {
  ++callers;
  const std::scoped_lock lock(turn);
  absl::Status status = work();
  --callers;
  return status;
}

}  // namespace scoresheet
