#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <thread>
#include <unordered_map>
#include <vector>

#include "engine/core/mutex.h"
#include "services/base/cores.h"
#include "services/base/requester.h"

namespace scoresheet {

using Task = std::function<void()>;

// A thread pool that is fair between tenants. Those with tasks take turns, and none gets more than
// half of the threads, so a newcomer never waits behind one tenant's backlog. Its queue is as long
// as its callers let it get: the API bounds what it admits. Thread-safe.
class Executor {
 public:
  explicit Executor(size_t threads = 2 * CoreCount(), Priority priority = {});

  // Runs the tasks that are queued, and those that they post.
  ~Executor();

  // The task runs in the requester's scope, even if that has been cancelled.
  void Post(Requester requester, Task task);

  // The one whose thread this is, or null.
  static Executor* Current();

  size_t queued();

 private:
  struct Item {
    Requester requester;
    Task task;
  };
  struct Tenant {
    std::list<Item> items;
    size_t running = 0;
    bool in_line = false;
  };

  void Work(Priority priority);
  void WakeOne() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  // Returns whether the tenant has joined the line.
  bool LineUp(Tenant& tenant) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t threads_per_tenant_;
  Mutex mutex_;
  // The thread that slept last is woken first, since its caches are still warm.
  std::vector<std::condition_variable*> sleeping_ ABSL_GUARDED_BY(mutex_);
  std::unordered_map<size_t, Tenant> tenants_ ABSL_GUARDED_BY(mutex_);  // Only those with work.
  std::deque<Tenant*> line_ ABSL_GUARDED_BY(mutex_);  // Those that may start a task.
  size_t queued_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

// Runs tasks one at a time, in the order posted, each on its own executor. They outlive it.
class Strand {
 public:
  Strand();
  void Post(Executor& executor, Requester requester, Task task);

 private:
  class Queue;
  std::shared_ptr<Queue> queue_;
};

// Calls `body` with each index below `count`, on all cores, and waits. The other threads are the
// current executor's, and work for the current requester.
void ParallelFor(size_t count, const std::function<void(size_t)>& body);

// The same, but it stops when the time slice is up. It returns how many indexes it did, from 0.
size_t ParallelForTimeSlice(size_t count, const std::function<void(size_t)>& body);

}  // namespace scoresheet
