#include "tools/client/retry.h"

#include <algorithm>
#include <random>

#include "engine/core/status.h"

namespace scoresheet {

bool IsTransient(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         ReasonOf(status) == v1::REASON_OVERLOADED;
}

std::optional<std::chrono::milliseconds> Backoff::After(const absl::Status& failure) {
  using std::chrono::milliseconds;
  if (!IsTransient(failure) || options_.patience.count() <= 0) return std::nullopt;

  const auto now = std::chrono::steady_clock::now();
  if (!since_) {
    since_ = now;
    range_ = options_.first_pause;
    if (options_.on_outage) options_.on_outage(failure);
  }
  const auto left = options_.patience - std::chrono::duration_cast<milliseconds>(now - *since_);
  if (left.count() <= 0) return std::nullopt;

  range_ = std::max(milliseconds(1), std::min(range_, options_.longest_pause));
  std::random_device random;
  const milliseconds pause(
      std::uniform_int_distribution(range_.count() / 2, range_.count())(random));
  range_ *= 2;
  return std::min(pause, left);
}

}  // namespace scoresheet
