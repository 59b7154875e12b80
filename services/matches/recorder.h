#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "services/base/executor.h"
#include "services/base/lru_cache.h"
#include "services/matches/draft.h"

namespace scoresheet {

// The one way to write to a match. Thread-safe.
//
// Each match has one write in flight, and the next is drafted only when that one is on disk. So no
// reply, not even a refusal, can rest on an event that a crash would lose. Throughput comes from
// the store, which commits the writes of many matches together.
//
// Live matches are cached, but the store has the last word: a write drafted on a stale state fails
// its condition, a refusal from one is noticed, and either is drafted again.
class Recorder {
 public:
  // Drafts the write. It may be called more than once, each time afresh.
  using Work = std::function<absl::Status(Draft&)>;
  // Hears the result, once it is durable. It must not block.
  using Done = std::function<void(absl::Status)>;

  Recorder(const Archive& archive, Executor& executor, std::function<int64_t()> now_ms,
           size_t cached_matches);

  // If the match is idle, `work` runs at once on this thread; otherwise on the executor, after the
  // work submitted before it.
  void Submit(const std::string& match, Work work, Done done);

 private:
  struct Job {
    std::string match;
    Work work;
    Done done;
    int attempts = 0;
  };
  using JobPtr = std::shared_ptr<Job>;

  void Run(const JobPtr& job, std::unique_ptr<LiveMatch> cached);
  void Retry(const JobPtr& job);

  // Caches `match`, if it is given, starts the match's next job, and replies.
  void Finish(const JobPtr& job, const absl::Status& status, std::unique_ptr<LiveMatch> match);

  Archive archive_;
  Executor& executor_;
  std::function<int64_t()> now_ms_;

  std::mutex mutex_;
  std::unordered_map<std::string, std::list<JobPtr>> busy_;  // With the jobs that wait their turn.
  LruCache<LiveMatch> cache_;
};

}  // namespace scoresheet
