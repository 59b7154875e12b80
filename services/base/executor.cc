#include "services/base/executor.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace scoresheet {

Executor::Executor(size_t threads) {
  while (threads_.size() < threads) threads_.emplace_back([this] { Work(); });
}

Executor::~Executor() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Executor::Post(Task task) {
  // Notified under the lock: once the task can run, the executor may be destroyed.
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  wake_.notify_one();
}

void Executor::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

void Strand::Post(Task task) {
  const std::lock_guard lock(queue_->mutex);
  queue_->tasks.push_back(std::move(task));
  if (std::exchange(queue_->running, true)) return;
  queue_->executor.Post([queue = queue_] { RunNext(queue); });
}

void Strand::RunNext(const std::shared_ptr<Queue>& queue) {
  std::unique_lock lock(queue->mutex);
  const Task task = std::move(queue->tasks.front());
  queue->tasks.pop_front();
  lock.unlock();
  task();
  lock.lock();
  queue->running = !queue->tasks.empty();
  // To the back of the pool's queue, so that a busy strand cannot keep a thread to itself.
  if (queue->running) queue->executor.Post([queue] { RunNext(queue); });
}

size_t CoreCount() { return std::max(2U, std::thread::hardware_concurrency()); }

void ParallelFor(size_t count, const std::function<void(size_t)>& body) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) body(index);
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(count, CoreCount())) helpers.emplace_back(work);
  work();
}

}  // namespace scoresheet
