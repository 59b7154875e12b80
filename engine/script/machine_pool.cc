#include "engine/script/machine_pool.h"

#include <fmt/format.h>

#include <vector>

#include "engine/core/limits.h"
#include "engine/core/lru_cache.h"
#include "engine/core/mutex.h"

namespace scoresheet::script {
namespace {

constexpr size_t kIdleBytes = 128 * limits::kMiB;

struct Idle {
  std::vector<std::unique_ptr<Pooled>> machines;
  size_t most = 0;  // That it has held, which is what it is weighed for.
};

struct Pools {
  Mutex mutex;
  LruCache<Idle> idle ABSL_GUARDED_BY(mutex){kIdleBytes};
};

Pools& AllPools() {
  static auto* const kPools = new Pools();
  return *kPools;
}

}  // namespace

UntypedPool::UntypedPool() : key_(fmt::format("{}", fmt::ptr(this))) {}

UntypedPool::~UntypedPool() {
  Pools& pools = AllPools();
  MutexLock lock(pools.mutex);
  const std::unique_ptr<Idle> own = pools.idle.Take(key_);
  lock.Unlock();
}

std::unique_ptr<Pooled> UntypedPool::Take() {
  Pools& pools = AllPools();
  const MutexLock lock(pools.mutex);
  Idle* own = pools.idle.Find(key_);
  if (own == nullptr || own->machines.empty()) return nullptr;
  std::unique_ptr<Pooled> machine = std::move(own->machines.back());
  own->machines.pop_back();
  return machine;
}

void UntypedPool::Put(std::unique_ptr<Pooled> machine) {
  Pools& pools = AllPools();
  const MutexLock lock(pools.mutex);
  Idle* own = pools.idle.Find(key_);
  if (own != nullptr && own->machines.size() < own->most) {
    own->machines.push_back(std::move(machine));
    return;
  }
  const size_t most = own == nullptr ? 1 : own->most + 1;
  const size_t bytes = most * machine->bytes();
  if (bytes > kIdleBytes) return;
  std::unique_ptr<Idle> grown = own == nullptr ? std::make_unique<Idle>() : pools.idle.Take(key_);
  grown->machines.push_back(std::move(machine));
  grown->most = most;
  pools.idle.Put(key_, std::move(grown), bytes);
}

}  // namespace scoresheet::script
