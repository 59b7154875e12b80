#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace scoresheet {

// A leaky bucket, kept as the time at which it will be empty. Thread-safe.
class RateLimit {
 public:
  using Clock = std::chrono::steady_clock;

  // After a rest, this much time's worth of calls may come at once.
  static constexpr std::chrono::seconds kBurst{4};

  explicit RateLimit(uint32_t per_second) : per_second_(per_second) {}

  uint32_t per_second() const { return per_second_; }

  // Any batch fits while there is room at all. Those after it wait for the excess to drain.
  bool TryAcquire(uint32_t calls, Clock::time_point now) {
    const Clock::duration cost = Clock::duration(std::chrono::seconds(calls)) / per_second_;
    Clock::time_point empty_at = empty_at_.load();
    do {
      if (empty_at >= now + kBurst) return false;
    } while (!empty_at_.compare_exchange_weak(empty_at, std::max(empty_at, now) + cost));
    return true;
  }

 private:
  const uint32_t per_second_;
  std::atomic<Clock::time_point> empty_at_;
};

}  // namespace scoresheet
