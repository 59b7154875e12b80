#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/core/mutex.h"
#include "services/base/watchers.h"
#include "services/base/workloads.h"
#include "services/matches/write/draft.h"

namespace scoresheet {

// The one way to write to a match. Thread-safe.
//
// Each match has one write in flight, and the next is drafted only when that one is on disk. So no
// reply, not even a refusal, can rest on an event that a crash would lose. Throughput comes from
// the store, which commits the writes of many matches together.
//
// Live matches are cached, but the store decides: a write drafted on a stale state fails
// its condition, a refusal from one is noticed, and either is drafted again.
class Recorder {
 public:
  // One write.
  struct Job {
    std::string match;

    // Drafts the write. It may be called more than once, each time afresh.
    std::function<absl::Status(Draft&)> write;

    // Hears the result, once it is durable. It must not block.
    std::function<void(const absl::Status&)> done;

    // Released after `done`. The functions can point into it, and so stay too small to allocate.
    std::shared_ptr<void> state;

    Requester requester = CurrentRequester();
    Executor* executor = nullptr;  // Unset, it is `play`.
    std::string_view game;         // Of the match, if this creates it.

    // Set for a batch that would hold up its game's other matches. If it runs a script, it is then
    // no longer play, and stops with this caller.
    std::optional<std::stop_token> large_batch;
  };

  Recorder(const MatchRepository& repository, Workloads& workloads, Watchers& watchers,
           std::function<int64_t()> now_ms, size_t cached_matches);

  // A job whose match is idle is drafted at once on this thread, and these share a sync. Any other
  // is drafted on its executor, after the jobs submitted before it. But play that runs a script
  // is always drafted on `scripts`, where one game cannot hold up another, or on `bulk` if the
  // script has failed since the match last moved on: a runaway that is retried must give way.
  void Submit(std::span<Job> jobs);
  void Submit(Job job) { Submit({&job, 1}); }

  // The same for jobs that are not play. It drafts them on all cores, and commits them in order.
  void SubmitInParallel(std::span<Job> jobs);

 private:
  // A match that is being written, or is cached. While it has a job, the first seven fields belong
  // to whichever thread runs that; `mutex_` guards the rest.
  struct MatchQueue {
    std::unique_ptr<LiveMatch> match;
    uint32_t next_weight = 0;  // Of `match`, once the job is done.
    uint32_t terms_bytes = 0;  // Kept, since measuring them walks the profile.
    int attempts = 0;
    bool wrote_timers = false;  // In place of the job's own write.
    bool script_failed = false;
    Time now_ms;  // Set once the job has waited for timers, so that no later one gets before it.
    const std::string id;
    uint32_t weight = 0;
    std::unique_ptr<Job> running;
    std::list<Job> waiting;
  };
  using Queues = std::list<MatchQueue>;

  // Returns the queues whose job need not wait its turn.
  std::vector<MatchQueue*> Enqueue(std::span<Job> jobs);

  // What the running job has to commit, or else its verdict.
  using Drafted = std::variant<absl::Status, Transaction>;
  Drafted DraftJob(MatchQueue& queue);

  // These two leave the store to be flushed.
  void Start(MatchQueue& queue);
  void Commit(MatchQueue& queue, Drafted&& drafted);
  void StartLater(MatchQueue& queue);

  Executor& ExecutorOf(const Job& job) const {
    return job.executor == nullptr ? workloads_.play.threads : *job.executor;
  }

  // The game of the queue's match if that is a script, or else empty.
  std::string ScriptedGame(const MatchQueue& queue) const;

  // Replies, and starts the match's next job or caches the match.
  void Finish(MatchQueue& queue, const absl::Status& status);

  // What they drop goes to `dropped`, to be freed without the mutex.
  void Drop(Queues::iterator queue, Queues& dropped) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void DropIdlest(Queues& dropped) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  MatchRepository repository_;
  Workloads& workloads_;
  Watchers& watchers_;
  std::function<int64_t()> now_ms_;
  const size_t capacity_;

  Mutex mutex_;
  Queues queues_ ABSL_GUARDED_BY(mutex_);  // The one used last comes first.
  absl::flat_hash_map<std::string, Queues::iterator> by_id_ ABSL_GUARDED_BY(mutex_);
  size_t weight_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace scoresheet
