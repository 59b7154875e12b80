#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace scoresheet {

using Task = std::function<void()>;

// An Asio thread pool, whose headers are slow to compile and stay behind this one. Its queue is as
// long as its callers let it get: the API bounds what it admits.
class Executor {
 public:
  explicit Executor(size_t threads);

  // Runs the tasks that are queued, and those that they post.
  ~Executor();

  void Post(Task task);

  // Something to post tasks to, which run here one at a time, in the order posted. They outlive it.
  std::function<void(Task)> MakeStrand();

 private:
  struct Pool;
  const std::shared_ptr<Pool> pool_;
};

// At least 2.
size_t CoreCount();

// Calls `body` with each index below `count`, on all cores, and waits.
void ParallelFor(size_t count, const std::function<void(size_t)>& body);

}  // namespace scoresheet
