#include "services/base/executor.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace scoresheet {
namespace {

thread_local Executor* current_executor = nullptr;

size_t ShareIndexes(size_t count, const std::function<void(size_t)>& body, bool timed) {
  struct Progress {
    std::atomic<size_t> next = 0;
    std::atomic<size_t> done = 0;
  };
  // A helper that starts late finds no index left, and does not touch `body`.
  const auto progress = std::make_shared<Progress>();
  const auto do_next = [progress, count, &body] {
    const size_t index = progress->next++;
    if (index >= count) return false;
    body(index);
    ++progress->done;
    progress->done.notify_one();
    return true;
  };

  const auto helpers = []() -> Executor& {
    if (current_executor != nullptr) return *current_executor;
    static auto& outside_the_server = *new Executor();
    return outside_the_server;
  };
  for (size_t helper = 1; helper < std::min(count, CoreCount()); ++helper) {
    helpers().Post(CurrentRequester(), [do_next, timed] {
      while (do_next() && !(timed && TimeSliceIsUp())) continue;
    });
  }
  while (do_next() && !(timed && TimeSliceIsUp())) continue;

  const size_t begun = std::min(count, progress->next.exchange(count));
  for (size_t done = progress->done; done < begun; done = progress->done) progress->done.wait(done);
  return begun;
}

}  // namespace

Executor::Executor(size_t threads, Priority priority)
    : threads_per_tenant_(std::max<size_t>(1, threads / 2)) {
  while (threads_.size() < threads) threads_.emplace_back(&Executor::Work, this, priority);
}

Executor::~Executor() {
  const MutexLock lock(mutex_);
  closing_ = true;
  WakeOne();
}

void Executor::Post(Requester requester, Task task) {
  std::list<Item> item;
  item.push_back({std::move(requester), std::move(task)});
  const MutexLock lock(mutex_);
  Tenant& tenant = tenants_[item.front().requester.tenant];
  tenant.items.splice(tenant.items.end(), item);
  ++queued_;
  if (LineUp(tenant)) WakeOne();
}

Executor* Executor::Current() { return current_executor; }

size_t Executor::queued() {
  const MutexLock lock(mutex_);
  return queued_;
}

bool Executor::LineUp(Tenant& tenant) {
  if (tenant.in_line || tenant.items.empty() || tenant.running == threads_per_tenant_) return false;
  tenant.in_line = true;
  line_.push_back(&tenant);
  return true;
}

void Executor::Work(Priority priority) {
  LowerThreadPriority(priority);
  current_executor = this;
  std::condition_variable woken;
  MutexLock lock(mutex_);
  while (!closing_ || !tenants_.empty()) {
    if (line_.empty()) {
      sleeping_.push_back(&woken);
      lock.Wait(woken);
      std::erase(sleeping_, &woken);  // It may have woken for no reason.
      continue;
    }
    Tenant& tenant = *line_.front();
    line_.pop_front();
    tenant.in_line = false;
    Item item = std::move(tenant.items.front());
    tenant.items.pop_front();
    --queued_;
    ++tenant.running;
    LineUp(tenant);
    if (!line_.empty()) WakeOne();
    lock.Unlock();
    {
      const RequesterScope scope(item.requester);
      std::exchange(item.task, nullptr)();
    }
    lock.Lock();
    --tenant.running;
    LineUp(tenant);
    if (tenant.running == 0 && tenant.items.empty()) tenants_.erase(item.requester.tenant);
  }
  WakeOne();  // Each thread that ends wakes the next.
}

void Executor::WakeOne() {
  if (sleeping_.empty()) return;
  sleeping_.back()->notify_one();
  sleeping_.pop_back();
}

class Strand::Queue : public std::enable_shared_from_this<Queue> {
 public:
  struct Item {
    Executor* executor;
    Requester requester;
    Task task;
  };

  void Add(Item item) {
    MutexLock lock(mutex_);
    if (std::exchange(busy_, true)) return waiting_.push_back(std::move(item));
    lock.Unlock();
    Start(std::move(item));
  }

 private:
  void Start(Item item) {
    item.executor->Post(std::move(item.requester),
                        [self = shared_from_this(), task = std::move(item.task)] {
                          task();
                          self->StartNext();
                        });
  }

  void StartNext() {
    MutexLock lock(mutex_);
    busy_ = !waiting_.empty();
    if (!busy_) return;
    Item next = std::move(waiting_.front());
    waiting_.pop_front();
    lock.Unlock();
    Start(std::move(next));
  }

  Mutex mutex_;
  std::list<Item> waiting_ ABSL_GUARDED_BY(mutex_);
  bool busy_ ABSL_GUARDED_BY(mutex_) = false;
};

Strand::Strand() : queue_(std::make_shared<Queue>()) {}

void Strand::Post(Executor& executor, Requester requester, Task task) {
  queue_->Add({&executor, std::move(requester), std::move(task)});
}

void ParallelFor(size_t count, const std::function<void(size_t)>& body) {
  ShareIndexes(count, body, /*timed=*/false);
}

size_t ParallelForTimeSlice(size_t count, const std::function<void(size_t)>& body) {
  return ShareIndexes(count, body, /*timed=*/true);
}

}  // namespace scoresheet
