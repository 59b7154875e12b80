// Carries the events of many queues over one AppendStream call, and over a new one after a failure.
// It implements Writer, whose header has the contract.

#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "engine/core/mutex.h"
#include "tools/client/retry.h"
#include "tools/client/send_queue.h"

namespace scoresheet {

// Thread-safe. One thread writes requests, and another reads responses and runs the callbacks.
class AppendPipe {
 public:
  using OpenCall = std::function<std::unique_ptr<AppendCall>()>;

  // A queue, and what the pipe notes about it. The pipe's mutex guards it all.
  struct Entry {
    SendQueue queue;
    bool busy = false;      // It is in `ready_` or `in_flight_`.
    size_t unanswered = 0;  // Events whose callbacks have not returned.
  };
  using EntryPtr = std::shared_ptr<Entry>;

  AppendPipe(OpenCall open, RetryOptions retry, size_t buffer_bytes);
  ~AppendPipe() { Close(); }

  absl::Status Send(const EntryPtr& entry, SendQueue::Pending pending);
  absl::Status Flush(const Entry& entry);
  void Continue(Entry& entry);
  void FlushAll();

  // Cancels all that is unanswered, and all that is sent later.
  void Close();

  // Whether the caller is inside a callback, where waiting for an answer would be a deadlock.
  bool InCallback() const;

 private:
  using Batch = std::vector<EntryPtr>;  // The queues of one request, in its order.

  void Run();
  // Succeeds if the call left nothing to retry.
  absl::Status RunCall();
  void WriteAll(AppendCall& call);
  void ReadAll(AppendCall& call);
  void HandleResponse(const v1::AppendStreamResponse& response)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void AbandonAll(const absl::Status& failure);
  // Runs the callbacks in `answers_`, which belong to the queues in `answered_`.
  void Deliver() ABSL_LOCKS_EXCLUDED(mutex_);

  const OpenCall open_;
  const size_t buffer_bytes_;

  // The reading thread has these during a call, and the writing thread between calls.
  Backoff backoff_;
  std::vector<SendQueue::Answer> answers_;
  std::vector<EntryPtr> answered_;

  Mutex mutex_;
  std::deque<EntryPtr> ready_ ABSL_GUARDED_BY(mutex_);
  std::deque<Batch> in_flight_ ABSL_GUARDED_BY(mutex_);
  size_t pending_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t unanswered_ ABSL_GUARDED_BY(mutex_) = 0;
  AppendCall* call_ ABSL_GUARDED_BY(mutex_) = nullptr;
  absl::Status call_error_ ABSL_GUARDED_BY(mutex_);  // Why the call is being closed.
  bool call_ended_ ABSL_GUARDED_BY(mutex_) = false;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;

  std::condition_variable writable_;
  std::condition_variable delivered_;
  std::thread writer_;
};

}  // namespace scoresheet
