#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/core/lru_cache.h"
#include "engine/core/mutex.h"
#include "services/base/requester.h"

namespace scoresheet {

// An LRU cache of immutable values, which any number of threads may use at once.
template <typename Value>
class SharedCache {
 public:
  using Pointer = std::shared_ptr<const Value>;
  using Size = size_t (*)(const Value&);

  // `size` estimates the bytes that a value holds outside itself.
  SharedCache(size_t bytes, Size size) : size_(size), values_(bytes) {}

  // Null on a miss.
  Pointer Find(const std::string& key) {
    const MutexLock lock(mutex_);
    const Pointer* found = values_.Find(key);
    return found == nullptr ? nullptr : *found;
  }

  // Replaces the value, which is null if there is none. `next` runs under the lock.
  void Update(const std::string& key, absl::FunctionRef<Value(const Value*)> next) {
    const MutexLock lock(mutex_);
    const Pointer* found = values_.Find(key);
    Put(key, std::make_shared<const Value>(next(found == nullptr ? nullptr : found->get())));
  }

  // On a miss, one caller makes the value and the others wait for it. A failure goes to its own
  // caller alone, since it may only mean that this one was cancelled, and the next tries for
  // itself.
  absl::StatusOr<Pointer> FindOrMake(const std::string& key,
                                     absl::FunctionRef<absl::StatusOr<Value>()> make) {
    MutexLock lock(mutex_);
    while (making_.contains(key)) lock.Wait(made_);
    if (const Pointer* found = values_.Find(key)) return *found;

    making_.insert(key);
    lock.Unlock();
    absl::StatusOr<Value> value = make();
    // What a cancelled caller made may lack something, and not say so.
    if (const absl::Status cancelled = CheckCancelled(); !cancelled.ok()) value = cancelled;
    lock.Lock();
    making_.erase(key);
    made_.notify_all();
    if (!value.ok()) return value.status();
    Pointer made = std::make_shared<const Value>(*std::move(value));
    Put(key, made);
    return made;
  }

 private:
  void Put(const std::string& key, Pointer value) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    constexpr size_t kEntryBytes = 256 + sizeof(Value);
    const size_t bytes = kEntryBytes + key.size() + size_(*value);
    values_.Put(key, std::make_unique<Pointer>(std::move(value)), bytes);
  }

  const Size size_;
  Mutex mutex_;
  std::condition_variable made_;
  LruCache<Pointer> values_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> making_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace scoresheet
