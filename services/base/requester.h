// On whose behalf a thread works. Executors set it, so that a loop at any depth can ask whether to
// go on.

#pragma once

#include <chrono>
#include <cstddef>
#include <stop_token>

#include "absl/status/status.h"

namespace scoresheet {

struct Requester {
  // The same requester, for work that must finish once it is accepted.
  Requester Uncancellable() const { return {tenant}; }

  size_t tenant = 0;     // Threads and memory are shared fairly between tenants. 0 is the server.
  std::stop_token stop;  // Requested once nobody waits for the result.
};

// While it lives, this thread works for `requester`, which must outlive it.
class RequesterScope {
 public:
  using Clock = std::chrono::steady_clock;

  explicit RequesterScope(const Requester& requester);
  RequesterScope(const RequesterScope&) = delete;
  RequesterScope& operator=(const RequesterScope&) = delete;
  ~RequesterScope();

  const Requester& requester() const { return requester_; }
  Clock::duration elapsed() const { return Clock::now() - start_; }

 private:
  const RequesterScope* const outer_;
  const Requester& requester_;
  const Clock::time_point start_ = Clock::now();
};

// The server itself, outside any scope.
Requester CurrentRequester();

// Fails as CANCELLED once the current requester has gone.
absl::Status CheckCancelled();

// Whether the current task has run for long enough that it should end its page, and let others in.
bool TimeSliceIsUp();

}  // namespace scoresheet
