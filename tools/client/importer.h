#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "engine/core/mutex.h"
#include "tools/client/client.h"
#include "tools/client/retry.h"

namespace scoresheet {

// Stores any number of whole matches, of any size. It packs them into requests of about 128 KiB,
// keeps a few in flight, and reports each result in the order the matches were added. Callbacks run
// one at a time, on the importer's own thread. Used by one thread at a time.
//
// Once the server has answered, an outage is waited out, and what was unanswered is sent again. A
// match whose answer was lost then comes back as a `duplicate`.
class Importer {
 public:
  // Takes a match's result, once the match is durable or refused.
  using Done = std::function<void(const v1::ImportResult&)>;

  using OpenCall = std::function<std::unique_ptr<ImportCall>()>;

  // `caught_up` runs after each run of callbacks: the moment to flush what they wrote.
  explicit Importer(Client client, RetryOptions retry = {}, std::function<void()> caught_up = {});
  explicit Importer(OpenCall open, RetryOptions retry = {}, std::function<void()> caught_up = {});

  // Cancels the call, unless `Finish` has ended it.
  ~Importer();

  // Waits while too much is unanswered. False once it has given up: `Finish` says why.
  bool Add(std::shared_ptr<const v1::ImportedMatch> match, Done done);

  // Runs `step` in its turn, after the results of all that was added before.
  bool Then(std::function<void()> step);

  // Waits for every result. After a failure, a match without one may or may not be stored, and is
  // safe to import again.
  absl::Status Finish();

 private:
  struct Entry {
    std::shared_ptr<const v1::ImportedMatch> match;  // Null for a step.
    Done done;
    size_t bytes = 0;
  };

  bool Queue(Entry entry);
  void Run();
  absl::Status RunCall();
  void SendAll(ImportCall& call);
  // Returns a transient failure that stood in place of a result.
  absl::Status ReceiveAll(ImportCall& call);
  // Runs the oldest entry if it is a step, or if it is a match and `result` is given.
  bool CompleteOldest(const v1::ImportResult* result);

  const OpenCall open_;
  const std::function<void()> caught_up_;
  Backoff backoff_;
  bool server_seen_ = false;
  absl::Status outcome_;

  Mutex mutex_;
  std::deque<Entry> unanswered_ ABSL_GUARDED_BY(mutex_);
  size_t unanswered_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  // The newest of `unanswered_`, without their callbacks.
  std::vector<Entry> unsent_ ABSL_GUARDED_BY(mutex_);
  size_t unsent_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  ImportCall* call_ ABSL_GUARDED_BY(mutex_) = nullptr;  // Null once it has ended.
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  bool cancelled_ ABSL_GUARDED_BY(mutex_) = false;
  bool ended_ ABSL_GUARDED_BY(mutex_) = false;

  std::condition_variable sendable_;
  std::condition_variable room_;
  std::thread sender_;
};

}  // namespace scoresheet
