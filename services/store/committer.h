// Group commit: the queue and the thread, which every store shares.

#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "engine/core/mutex.h"
#include "services/store/store.h"

namespace scoresheet {

// A queued transaction. Its blocks are encoded on the caller's thread, to spare the committer's.
struct PendingCommit : EncodedBlocks {
  static PendingCommit From(Transaction transaction, Store::Done done);

  Transaction transaction;  // Without its blocks.
  size_t bytes = 0;
  Store::Done done;
  absl::Status outcome;
};

// Holds a store's listener, with the guarantees of Store::SetListener. Thread-safe.
class WriteNotifier {
 public:
  void Set(Store::Listener listener) {
    const MutexLock lock(mutex_);
    listener_ = std::move(listener);
  }

  void Notify(const std::vector<std::string>& match_ids) {
    const MutexLock lock(mutex_);
    if (listener_ && !match_ids.empty()) listener_(match_ids);
  }

  void NotifyRewind() {
    const MutexLock lock(mutex_);
    if (listener_) listener_({});
  }

 private:
  Mutex mutex_;  // Held while the listener runs.
  Store::Listener listener_ ABSL_GUARDED_BY(mutex_);
};

// Whatever arrives during one sync is written with the next, so a lone writer waits for nobody and
// a busy store syncs no more often than an idle one can. Thread-safe.
class Committer {
 public:
  // Makes a group durable and sets each outcome, on the committer's thread. If it fails, that
  // failure is every outcome: even a refusal may have depended on a write in the same group.
  using WriteGroup = std::function<absl::Status(std::span<PendingCommit>)>;

  // `notifier`, if there is one, is told which matches each group wrote.
  Committer(size_t queue_bytes, WriteGroup write, WriteNotifier* notifier = nullptr);

  // Finishes what is queued.
  ~Committer();

  void Enqueue(Transaction transaction, Store::Done done);
  void Flush();

 private:
  void Run();

  const size_t queue_limit_bytes_;
  const WriteGroup write_;
  WriteNotifier* const notifier_;

  Mutex mutex_;
  std::condition_variable queue_changed_;
  std::vector<PendingCommit> queue_ ABSL_GUARDED_BY(mutex_);
  size_t queued_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  bool flushed_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::thread thread_;
};

}  // namespace scoresheet
