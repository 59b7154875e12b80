#include "services/store/postgres/endpoint.h"

#include <algorithm>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet::postgres {
namespace {

// Enough for the calls in progress, and for the writes that a server makes as it stops.
constexpr std::chrono::milliseconds kShutdownGrace{2500};

}  // namespace

Endpoint::Endpoint(std::string url, const std::stop_token& shutdown)
    : url_(std::move(url)),
      on_shutdown_(shutdown, [this] { shut_down_at_ = Clock::now() + kShutdownGrace; }) {}

absl::Status Endpoint::CheckNotShutDown() const {
  if (Clock::now() < shut_down_at_.load()) return absl::OkStatus();
  return absl::UnavailableError("the server is shutting down");
}

absl::Status Endpoint::AwaitAnswer(std::chrono::seconds allowance, Poll poll) {
  const Clock::time_point start = Clock::now();
  RETURN_IF_ERROR(Await(
      poll, [&] { return std::clamp(last_answer_.load(), start, start + allowance) + kTimeout; }));
  last_answer_ = Clock::now();
  return absl::OkStatus();
}

absl::Status Endpoint::AwaitConnection(Poll poll) const {
  const Clock::time_point deadline = Clock::now() + 3 * kTimeout;
  return Await(poll, [deadline] { return deadline; });
}

absl::Status Endpoint::Await(Poll poll, absl::FunctionRef<Clock::time_point()> deadline) const {
  constexpr std::chrono::milliseconds kSlice{50};
  while (true) {
    RETURN_IF_ERROR(CheckNotShutDown());
    // Before the last look, so that a thread which was not scheduled does not blame the database.
    const bool expired = Clock::now() >= deadline();
    if (poll(kSlice)) return absl::OkStatus();
    if (expired) {
      return absl::UnavailableError(
          "PostgreSQL did not answer in time: it hangs, is cut off, or waits for its standby");
    }
  }
}

}  // namespace scoresheet::postgres
