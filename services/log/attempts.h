#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>

#include "engine/core/mutex.h"
#include "scoresheet/v1/audit_service.pb.h"
#include "services/log/refusal.h"
#include "services/matches/people/erasure.h"

namespace scoresheet {

// Keeps refused attempts. Thread-safe.
//
// Play never waits for it: a refusal is only queued, and a periodic task stores the queue ten
// times a second. The queue is bounded seat by seat, as the store is. A crash loses what is queued.
class Attempts {
 public:
  Attempts(const MatchRepository& repository, std::function<int64_t()> now_ms);

  ~Attempts() { Flush().IgnoreError(); }

  // None blocks or fails.
  void RecordAppend(AttemptSource source, const v1::AppendRequest& request,
                    std::optional<Progress> progress, const absl::Status& why);
  void RecordUpload(const Caller& caller, const Upload& upload, uint32_t turn,
                    const absl::Status& why);
  // Any request that the access check turned away from a good token. Only an append is kept.
  void RecordDenied(const Caller& caller, const Message& request, const absl::Status& why);

  // Stores what is queued, and waits until it is on disk.
  absl::Status Flush();

  // Both block, and take in all that this server has refused so far.
  absl::StatusOr<v1::ListAttemptsResponse> List(const v1::ListAttemptsRequest& request);
  absl::StatusOr<uint64_t> Erase(const Erasure& erasure);

 private:
  struct Queue {
    std::deque<Refusal> newest;
    uint64_t count = 0;  // With those that were pushed out.
  };
  using Queues = std::map<std::string, Queue>;

  void Push(const std::string& key, Refusal refusal, bool upload);
  absl::Status Save(const Queues& by_ring, const Queues& by_player) const;

  const MatchRepository repository_;
  const std::function<int64_t()> now_ms_;

  Mutex flushing_;  // Held from taking the queues until they are stored.
  Mutex mutex_ ABSL_ACQUIRED_AFTER(flushing_);
  Queues appends_ ABSL_GUARDED_BY(mutex_);  // By ring.
  Queues uploads_ ABSL_GUARDED_BY(mutex_);  // By player: to look up their reference would block.
  size_t queued_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t lost_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace scoresheet
