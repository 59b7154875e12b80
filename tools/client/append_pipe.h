// Carries the events of many queues over one AppendStream call, and over a new one after a failure.
// It is the inside of a Writer, whose header has the promises.

#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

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
  using Lock = std::unique_lock<std::mutex>;
  using Batch = std::vector<EntryPtr>;  // The queues of one request, in its order.

  void Run();
  absl::Status RunCall(Lock& lock);
  void WriteAll(Lock& lock);
  void ReadAll();
  void Settle(const v1::AppendStreamResponse& response, Lock& lock);
  void AbandonAll(const absl::Status& failure, Lock& lock);
  // Runs the callbacks in `answers_`, which belong to the queues in `answered_`.
  void Deliver(Lock& lock);

  const OpenCall open_;
  const size_t buffer_bytes_;

  std::mutex mutex_;  // Guards all below but the thread.
  Backoff backoff_;
  std::deque<EntryPtr> ready_;
  std::deque<Batch> in_flight_;
  std::vector<SendQueue::Answer> answers_;
  std::vector<EntryPtr> answered_;
  size_t pending_bytes_ = 0;
  size_t unanswered_ = 0;
  std::unique_ptr<AppendCall> call_;
  absl::Status call_error_;  // Why the call is being wound down.
  bool call_ended_ = false;
  bool closed_ = false;

  std::condition_variable writable_;
  std::condition_variable delivered_;
  std::thread writer_;
};

}  // namespace scoresheet
