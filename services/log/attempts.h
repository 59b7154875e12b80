#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "scoresheet/v1/audit_service.pb.h"
#include "services/log/refusal.h"
#include "services/matches/people/erasure.h"

namespace scoresheet {

// Keeps refused attempts. Thread-safe.
//
// Play never waits for it: a refusal is only queued, and a thread of its own stores the queue ten
// times a second. The queue is bounded seat by seat, as the store is. A crash loses what is queued.
class Attempts {
 public:
  Attempts(const MatchRepository& repository, std::function<int64_t()> now_ms);

  // Stores what is queued.
  ~Attempts();

  // None blocks or fails.
  void RecordAppend(AttemptSource who, const v1::AppendRequest& request,
                    std::optional<Progress> progress, const absl::Status& why);
  void RecordUpload(AttemptSource who, const v1::ImportedMatch& upload, const absl::Status& why);
  // Any request that the access check turned away from a good token. Only an append is kept.
  void RecordDenied(const Caller& caller, const Message& request, const absl::Status& why);

  // Both block, and take in all that this server has refused so far.
  absl::StatusOr<v1::ListAttemptsResponse> List(const v1::ListAttemptsRequest& request);
  absl::StatusOr<uint64_t> Erase(const Erasure& erasure);

 private:
  struct Queue {
    std::deque<Refusal> newest;
    uint64_t count = 0;  // With those that were pushed out.
  };
  using Queues = std::map<std::string, Queue>;

  void Push(Queues& queues, const std::string& key, Refusal refusal);
  void Work();
  void Flush();
  absl::Status Save(const Queues& by_ring, const Queues& by_player) const;

  const MatchRepository repository_;
  const std::function<int64_t()> now_ms_;

  std::mutex flushing_;  // Held from taking the queues until they are stored.
  absl::Status last_failure_;

  std::mutex mutex_;
  std::condition_variable wake_;
  Queues appends_;  // By ring.
  Queues uploads_;  // By player, whose reference cannot be looked up without blocking.
  size_t queued_bytes_ = 0;
  uint64_t lost_ = 0;
  bool stopping_ = false;

  std::thread worker_;
};

}  // namespace scoresheet
