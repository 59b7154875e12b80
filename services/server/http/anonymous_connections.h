#pragma once

#include <chrono>
#include <cstddef>
#include <list>
#include <unordered_map>

#include "engine/core/mutex.h"
#include "services/base/periodic_task.h"

struct MHD_Connection;

namespace scoresheet::http {

// The connections that owe a request and have shown no valid token. Each is closed at its deadline,
// which sending does not extend, or when it is the oldest of too many. Thread-safe.
class AnonymousConnections {
 public:
  explicit AnonymousConnections(size_t capacity);

  // Both from the connection's own callbacks. Remove it before its socket is closed.
  void Add(MHD_Connection* connection, std::chrono::seconds patience);
  void Remove(MHD_Connection* connection);

 private:
  struct Entry {
    MHD_Connection* connection;
    int socket;
    std::chrono::steady_clock::time_point deadline;
  };
  using Entries = std::list<Entry>;

  void Close(Entries::iterator entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CloseOverdue();

  const size_t capacity_;
  Mutex mutex_;
  Entries oldest_first_ ABSL_GUARDED_BY(mutex_);
  std::unordered_map<MHD_Connection*, Entries::iterator> places_ ABSL_GUARDED_BY(mutex_);
  PeriodicTask sweeper_;
};

}  // namespace scoresheet::http
