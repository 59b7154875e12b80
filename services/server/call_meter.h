#pragma once

#include <array>
#include <atomic>
#include <string>
#include <utility>

#include "services/base/method.h"
#include "services/base/metrics.h"

namespace scoresheet {

// The places that the streams of all methods share. Each stream holds a page, so this bounds them.
struct StreamLimit {
  size_t capacity = 0;
  std::atomic<size_t> taken = 0;
};

// Counts, times and logs the calls of one method. It looks only at how they end, never at what they
// carry or at a failure's message, so no token, seed or name can get out through it. Thread-safe.
class CallMeter {
 public:
  CallMeter(std::string method, StreamLimit& room) : method_(std::move(method)), room_(room) {}

  // Each gives what to use in place of its argument. A stream counts once, when it ends; in a
  // session, each request is a call. Both are refused if there is no room.
  Reply Watch(Reply reply);
  absl::StatusOr<AnyStream> Watch(absl::StatusOr<AnyStream> stream);
  absl::StatusOr<AnySession> Watch(absl::StatusOr<AnySession> session);

 private:
  class OpenStreamMark;
  class MeteredStream;
  class MeteredSession;

  template <typename Metered, typename Any>
  absl::StatusOr<Any> Seat(absl::StatusOr<Any> inner);

  void Count(const absl::Status& status, double seconds);

  static constexpr size_t kCodes = static_cast<size_t>(absl::StatusCode::kUnauthenticated) + 1;

  const std::string method_;
  StreamLimit& room_;

  // Each is made at its first use, so that what never happens takes no room in a scrape.
  std::array<std::atomic<metrics::Counter*>, kCodes> by_code_{};
  std::atomic<metrics::Histogram*> seconds_ = nullptr;
};

}  // namespace scoresheet
