#include "services/matches/recorder.h"

#include "engine/core/status.h"

namespace scoresheet {
namespace {

// An ordinary match counts as 1 in the cache, and one with a large setup or profile as many.
size_t CacheWeight(const LiveMatch& match) {
  const Terms& terms = match.fold.terms();
  return 1 + (terms.setup.size() + terms.profile.size()) / limits::kKiB;
}

}  // namespace

Recorder::Recorder(const Archive& archive, Executor& executor, std::function<int64_t()> now_ms,
                   size_t cached_matches)
    : archive_(archive), executor_(executor), now_ms_(std::move(now_ms)), cache_(cached_matches) {}

void Recorder::Submit(const std::string& match, Work work, Done done) {
  const auto job = std::make_shared<Job>(Job{match, std::move(work), std::move(done)});
  std::unique_lock lock(mutex_);
  const auto [lane, was_idle] = busy_.try_emplace(match);
  if (!was_idle) return lane->second.push_back(job);
  std::unique_ptr<LiveMatch> cached = cache_.Take(match);
  lock.unlock();
  Run(job, std::move(cached));
}

void Recorder::Run(const JobPtr& job, std::unique_ptr<LiveMatch> cached) {
  const bool from_cache = cached != nullptr;
  const uint32_t cached_events = from_cache ? cached->record.events : 0;
  auto match = from_cache ? std::move(cached) : LiveMatch::Load(archive_, job->match);
  if (!match.ok()) return Finish(job, match.status(), nullptr);

  const auto draft = std::make_shared<Draft>(archive_, job->match, *std::move(match), now_ms_());
  const absl::Status verdict = job->work(*draft);
  if (from_cache && (!verdict.ok() || !draft->changed())) {
    // Nothing will test this state against the store, and another server may have moved it on.
    const absl::StatusOr<StoredMatch> stored = archive_.store().GetMatch(job->match);
    if (!stored.ok() || stored->events != cached_events) return Run(job, nullptr);
  }
  if (!verdict.ok() || draft->empty()) {
    std::unique_ptr<LiveMatch> kept = draft->changed() ? nullptr : draft->TakeMatch();
    if (kept != nullptr && kept->fold.spent()) kept = nullptr;
    return Finish(job, verdict, std::move(kept));
  }

  archive_.store().Commit(draft->TakeTransaction(), [this, job, draft](const absl::Status& status) {
    if (absl::IsAborted(status)) return Retry(job);
    Finish(job, status, status.ok() ? draft->TakeMatch() : nullptr);
  });
}

void Recorder::Retry(const JobPtr& job) {
  constexpr int kMaxAttempts = 16;
  if (++job->attempts < kMaxAttempts) return executor_.Post([this, job] { Run(job, nullptr); });
  Finish(job, Refuse(v1::REASON_OVERLOADED, "other servers keep writing to this match first"),
         nullptr);
}

void Recorder::Finish(const JobPtr& job, const absl::Status& status,
                      std::unique_ptr<LiveMatch> match) {
  {
    const std::lock_guard lock(mutex_);
    const auto lane = busy_.find(job->match);
    if (match != nullptr && (!match->fold.finished() || !lane->second.empty())) {
      const size_t weight = CacheWeight(*match);
      cache_.Put(job->match, std::move(match), weight);
    }
    if (lane->second.empty()) {
      busy_.erase(lane);
    } else {
      executor_.Post([this, next = lane->second.front()] {
        std::unique_lock next_lock(mutex_);
        std::unique_ptr<LiveMatch> cached = cache_.Take(next->match);
        next_lock.unlock();
        Run(next, std::move(cached));
      });
      lane->second.pop_front();
    }
  }
  job->done(status);
}

}  // namespace scoresheet
