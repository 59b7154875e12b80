// When to try again, and after how long.

#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <thread>

#include "tools/client/client.h"

namespace scoresheet {

struct RetryOptions {
  static constexpr std::chrono::milliseconds kForEver = std::chrono::milliseconds::max();

  std::chrono::milliseconds first_pause{50};
  std::chrono::milliseconds longest_pause{2000};
  std::chrono::milliseconds patience{60'000};  // How long one outage may last. Zero never retries.

  // Called once for each outage, with the failure that began it.
  std::function<void(const absl::Status&)> on_outage;
};

// Whether the same request may succeed later: the server was down, slow or overloaded.
bool IsTransient(const absl::Status& status);

// Exponential backoff with jitter. Pauses double, and each is drawn from the upper half of its
// range, so that clients which lost a server together do not come back together.
class Backoff {
 public:
  explicit Backoff(RetryOptions options) : options_(std::move(options)) {}

  // How long to wait before the next attempt. Empty if there should be none.
  std::optional<std::chrono::milliseconds> After(const absl::Status& failure);

  // Ends the outage.
  void Reset() { since_.reset(); }

 private:
  RetryOptions options_;
  std::optional<std::chrono::steady_clock::time_point> since_;
  std::chrono::milliseconds range_{0};
};

// Client::Call, repeated through an outage. For reads, and for writes that name what they make.
template <typename Request>
absl::StatusOr<ResponseTo<Request>> CallRetrying(Client& client, const Request& request,
                                                 const RetryOptions& options = {}) {
  for (Backoff backoff(options);;) {
    auto response = client.Call(request);
    const auto pause = backoff.After(response.status());
    if (!pause) return response;
    std::this_thread::sleep_for(*pause);
  }
}

}  // namespace scoresheet
