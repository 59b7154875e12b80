#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <stop_token>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace scoresheet::postgres {

using Clock = std::chrono::steady_clock;

// How long PostgreSQL may leave a session without an answer.
inline constexpr std::chrono::seconds kTimeout{5};

// Where a store's database is, and the deadlines of all its sessions. Thread-safe.
class Endpoint {
 public:
  // Blocks for at most the time that it is given, and returns whether the wait is over.
  using Poll = absl::FunctionRef<bool(std::chrono::milliseconds)>;

  // Shortly after `shutdown` is requested, every wait fails, then and later.
  explicit Endpoint(std::string url, const std::stop_token& shutdown = {});

  const std::string& url() const { return url_; }

  absl::Status CheckNotShutDown() const;

  // Waits for kTimeout. It goes on for `allowance` more, but only while other sessions get answers,
  // which tells a slow statement from a database that hangs.
  absl::Status AwaitAnswer(std::chrono::seconds allowance, Poll poll);

  // For a wait that has timeouts of its own.
  absl::Status AwaitConnection(Poll poll) const;

 private:
  absl::Status Await(Poll poll, absl::FunctionRef<Clock::time_point()> deadline) const;

  const std::string url_;
  std::atomic<Clock::time_point> last_answer_;
  std::atomic<Clock::time_point> shut_down_at_ = Clock::time_point::max();
  std::stop_callback<std::function<void()>> on_shutdown_;
};

}  // namespace scoresheet::postgres
