#include "services/base/admission.h"

#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet {

std::optional<Reply> AdmissionController::Admit(const Message& request, Reply reply) {
  constexpr size_t kCapacityBytes = 128 * limits::kMiB;
  constexpr size_t kBytesPerCall = 2 * limits::kKiB;
  const size_t bytes = request.ByteSizeLong() + kBytesPerCall;
  MutexLock lock(mutex_);
  if (bytes_ + bytes > kCapacityBytes) {
    lock.Unlock();
    reply(Refuse(v1::REASON_OVERLOADED,
                 "the server is overloaded: too many requests are in progress; retry shortly"));
    return std::nullopt;
  }
  bytes_ += bytes;
  lock.Unlock();
  return [this, bytes, reply = std::move(reply)](absl::StatusOr<AnyMessage> response) {
    reply(std::move(response));
    const MutexLock lock(mutex_);
    bytes_ -= bytes;
    if (bytes_ == 0) empty_.notify_all();
  };
}

size_t AdmissionController::bytes() {
  const MutexLock lock(mutex_);
  return bytes_;
}

void AdmissionController::WaitUntilEmpty() {
  MutexLock lock(mutex_);
  while (bytes_ > 0) lock.Wait(empty_);
}

}  // namespace scoresheet
