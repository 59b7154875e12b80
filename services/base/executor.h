#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace scoresheet {

using Task = std::function<void()>;

// A pool of threads. Its queue is as long as its callers let it get: the API bounds what it admits.
class Executor {
 public:
  explicit Executor(size_t threads);

  // Runs the tasks that are queued, and those that they post.
  ~Executor();

  void Post(Task task);

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Task> tasks_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

// Runs tasks on an executor one at a time, in the order posted. They outlive it.
class Strand {
 public:
  explicit Strand(Executor& executor) : queue_(std::make_shared<Queue>(executor)) {}

  void Post(Task task);

 private:
  struct Queue {
    explicit Queue(Executor& executor) : executor(executor) {}

    Executor& executor;
    std::mutex mutex;
    std::deque<Task> tasks;
    bool running = false;
  };

  static void RunNext(const std::shared_ptr<Queue>& queue);

  std::shared_ptr<Queue> queue_;
};

// At least 2.
size_t CoreCount();

// Calls `body` with each index below `count`, on all cores, and waits.
void ParallelFor(size_t count, const std::function<void(size_t)>& body);

}  // namespace scoresheet
