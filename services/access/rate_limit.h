#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet {

// A leaky bucket, kept as the time at which it will be empty. Thread-safe.
class RateLimit {
 public:
  using Clock = std::chrono::steady_clock;

  // The bucket's capacity, in seconds' worth of calls.
  static constexpr std::chrono::seconds kBurst{4};

  explicit RateLimit(uint32_t per_second) : per_second_(per_second) {}

  uint32_t per_second() const { return per_second_; }

  static uint32_t CallsIn(size_t request_bytes) {
    return std::max<size_t>(1, request_bytes / (16 * limits::kKiB));
  }

  // Admits a batch of any size unless the bucket is full. Later calls wait for the excess to drain.
  bool TryAcquire(uint32_t calls, Clock::time_point now) {
    const Clock::duration cost = Clock::duration(std::chrono::seconds(calls)) / per_second_;
    Clock::time_point empty_at = empty_at_.load();
    do {
      if (empty_at >= now + kBurst) return false;
    } while (!empty_at_.compare_exchange_weak(empty_at, std::max(empty_at, now) + cost));
    return true;
  }

  absl::Status Refusal(Clock::time_point now) const {
    const auto wait = std::chrono::ceil<std::chrono::seconds>(empty_at_.load() - now - kBurst);
    return Refuse(v1::REASON_OVERLOADED, "the token is past its {} calls a second{}; retry in {} s",
                  per_second_,
                  Overflows(now) ? ", since a large batch or request counts as many" : "",
                  std::max<int64_t>(wait.count(), 1));
  }

  // Only a large batch or request leaves the bucket more than full.
  bool Overflows(Clock::time_point now) const {
    return empty_at_.load() > now + kBurst + Clock::duration(std::chrono::seconds(1)) / per_second_;
  }

 private:
  const uint32_t per_second_;
  std::atomic<Clock::time_point> empty_at_;
};

}  // namespace scoresheet
