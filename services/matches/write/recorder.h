#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "services/base/executor.h"
#include "services/matches/write/draft.h"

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
  struct Lane;

 public:
  // One write. It must stay where it is until it is done, and may delete itself then.
  class Job {
   public:
    virtual ~Job() = default;

    virtual const std::string& match() const = 0;

    // Drafts the write. It may be called more than once, each time afresh.
    virtual absl::Status Write(Draft& draft) = 0;

    // Hears the result, once it is durable. It must not block.
    virtual void Done(const absl::Status& status) = 0;

   private:
    friend Recorder;
    Lane* lane_ = nullptr;
    uint32_t weight_ = 0;  // Of the match that it leaves in the cache.
    int attempts_ = 0;
  };

  Recorder(const MatchRepository& repository, Executor& executor, std::function<int64_t()> now_ms,
           size_t cached_matches);

  // A job whose match is idle is drafted at once on this thread, and these share a sync. Any other
  // is drafted on the executor, after the jobs submitted before it.
  void Submit(std::span<Job* const> jobs);

  // The same, for one job made of two functions.
  void Submit(const std::string& match, std::function<absl::Status(Draft&)> write,
              std::function<void(absl::Status)> done);

 private:
  // A match that is being written, or is cached. While it is busy, `match` is its job's alone.
  struct Lane {
    const std::string id;
    std::unique_ptr<LiveMatch> match;
    uint32_t weight = 0;
    bool busy = false;
    std::list<Job*> waiting;
  };
  using Lanes = std::list<Lane>;

  // False if the job must wait its turn. It needs the mutex.
  bool Enter(Job& job);

  void Run(Job& job);  // It leaves the store to be flushed.
  void RunLater(Job& job);
  void Retry(Job& job);

  // Replies, and starts the match's next job or caches the match.
  void Finish(Job& job, const absl::Status& status);

  // Both need the mutex. What they drop goes to `dropped`, to be freed without it.
  void Drop(Lanes::iterator lane, Lanes& dropped);
  void DropIdlest(Lanes& dropped);

  MatchRepository repository_;
  Executor& executor_;
  std::function<int64_t()> now_ms_;
  const size_t capacity_;

  std::mutex mutex_;
  Lanes lanes_;  // The one used last comes first.
  absl::flat_hash_map<std::string, Lanes::iterator> lanes_by_id_;
  size_t weight_ = 0;
};

}  // namespace scoresheet
