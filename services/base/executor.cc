#include "services/base/executor.h"

#include <algorithm>
#include <asio/post.hpp>
#include <asio/strand.hpp>
#include <asio/thread_pool.hpp>
#include <atomic>
#include <latch>
#include <thread>
#include <utility>

namespace scoresheet {

struct Executor::Pool : asio::thread_pool {
  using thread_pool::thread_pool;
};

Executor::Executor(size_t threads) : pool_(std::make_shared<Pool>(threads)) {}

Executor::~Executor() { pool_->join(); }

void Executor::Post(Task task) {
  // Once the task can run, the executor may be destroyed while this thread is still in the pool.
  const std::shared_ptr<Pool> pool = pool_;
  asio::post(pool->get_executor(), std::move(task));
}

std::function<void(Task)> Executor::MakeStrand() {
  return [pool = pool_, strand = asio::make_strand(pool_->get_executor())](Task task) {
    asio::post(strand, std::move(task));
  };
}

size_t CoreCount() { return std::max(2U, std::thread::hardware_concurrency()); }

void ParallelFor(size_t count, const std::function<void(size_t)>& body) {
  struct Progress {
    explicit Progress(size_t count) : left(static_cast<ptrdiff_t>(count)) {}
    std::atomic<size_t> next = 0;
    std::latch left;
  };
  // A helper that starts late finds no index left, and does not touch `body`.
  const auto progress = std::make_shared<Progress>(count);
  const auto work = [progress, count, &body] {
    for (size_t index = progress->next++; index < count; index = progress->next++) {
      body(index);
      progress->left.count_down();
    }
  };
  static auto& helpers = *new Executor(CoreCount() - 1);
  for (size_t helper = 1; helper < std::min(count, CoreCount()); ++helper) helpers.Post(work);
  work();
  progress->left.wait();
}

}  // namespace scoresheet
