#pragma once

#include <array>
#include <atomic>
#include <string>

#include "services/base/method.h"
#include "services/base/metrics.h"

namespace scoresheet {

// Bounds the open streams of all methods together, since each holds a page in memory.
struct StreamLimit {
  size_t capacity = 0;
  std::atomic<size_t> open = 0;
};

// Counts, times and logs the calls of one method. It looks only at how they end, never at what they
// carry or at a failure's message, so no token, seed or name can get out through it. Thread-safe.
class CallMeter {
 public:
  CallMeter(std::string method, StreamLimit& limit);

  // Each gives what to use in place of its argument. A stream counts once, when it ends; in a
  // session, each request is a call. Both are refused past the stream limit.
  Reply Watch(Reply reply);
  absl::StatusOr<AnyStream> Watch(absl::StatusOr<AnyStream> stream);
  absl::StatusOr<AnySession> Watch(absl::StatusOr<AnySession> session);

  // For a call that has ended unwatched.
  void Count(const absl::Status& status, double seconds);

 private:
  class StreamSlot;
  class MeteredStream;
  class MeteredSession;

  template <typename Metered, typename Any>
  absl::StatusOr<Any> Open(absl::StatusOr<Any> inner);

  metrics::Counter& CounterFor(absl::StatusCode code);

  static constexpr size_t kCodes = static_cast<size_t>(absl::StatusCode::kUnauthenticated) + 1;

  const std::string method_;
  StreamLimit& limit_;

  // Most are made at their first use, so that what never happens takes no room in a scrape.
  std::array<std::atomic<metrics::Counter*>, kCodes> by_code_{};
  std::atomic<metrics::Histogram*> seconds_ = nullptr;
};

}  // namespace scoresheet
