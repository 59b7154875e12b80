#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "engine/core/mutex.h"
#include "services/matches/write/recorder.h"

namespace scoresheet {

// Logs what happens to a match while nobody writes to it: timers fire, proposals lapse, and idle
// matches end.
//
// A match's next deadline is one row in the store, moved in the same transaction as the event that
// changes it, so a crash forgets none. Every server runs a scheduler, and the store lets only one
// of their writes through. The log is right however late that comes, since a move that finds a
// timer due fires it first, and the fold refuses a late answer by its own time.
class Scheduler {
 public:
  // With `idle_ms`, a live match in which nobody acts for so long ends as abandoned.
  Scheduler(const MatchRepository& repository, Recorder& recorder, int64_t idle_ms, int64_t now_ms);
  ~Scheduler();

  // Starts the writes that are due, and waits for none, so that one slow script delays no other
  // game. It fails while any of them keep failing. For one thread.
  absl::Status Run(int64_t now_ms);

  // Waits for those that were started, but no longer than this.
  void Wait(std::chrono::milliseconds patience);

 private:
  // Rows in order of time, and where the next scan of them starts.
  struct Queue {
    const std::string prefix;
    std::string from = prefix;
    bool behind = false;
  };
  using Start = absl::FunctionRef<void(const std::string& key, std::string match)>;

  // Calls `start` for each row before `end_ms` that has no write in flight.
  absl::Status Scan(Queue& queue, int64_t end_ms, Start start);

  void StartDeadline(const std::string& key, std::string match);
  void StartIdleCheck(const std::string& key, std::string match, int64_t cutoff_ms);
  void Finish(const std::string& key, const absl::Status& status);

  MatchRepository repository_;
  Recorder& recorder_;
  const int64_t idle_ms_;
  const int64_t grace_until_ms_;
  Queue deadlines_;
  Queue activity_;
  int64_t rewound_ms_ = 0;
  absl::Status earlier_failure_;

  Mutex mutex_;
  std::condition_variable finished_;
  absl::flat_hash_set<std::string> in_flight_ ABSL_GUARDED_BY(mutex_);
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);  // Since the queues were rewound.
};

}  // namespace scoresheet
