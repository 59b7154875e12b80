#include "services/base/requester.h"

#include <utility>

namespace scoresheet {
namespace {

thread_local const RequesterScope* current_scope = nullptr;

}  // namespace

RequesterScope::RequesterScope(const Requester& requester)
    : outer_(std::exchange(current_scope, this)), requester_(requester) {}

RequesterScope::~RequesterScope() { current_scope = outer_; }

Requester CurrentRequester() {
  return current_scope == nullptr ? Requester() : current_scope->requester();
}

absl::Status CheckCancelled() {
  if (current_scope == nullptr || !current_scope->requester().stop.stop_requested()) {
    return absl::OkStatus();
  }
  return absl::CancelledError("the caller has gone");
}

bool TimeSliceIsUp() {
  constexpr std::chrono::milliseconds kTimeSlice(250);
  return current_scope != nullptr && current_scope->elapsed() >= kTimeSlice;
}

}  // namespace scoresheet
