#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/message.h"
#include "engine/core/status.h"
#include "services/base/stream.h"

namespace scoresheet {

// Bounds the memory of the calls that await a reply, and with it every queue behind the API.
class AdmissionController {
 public:
  // The reply to use in place of `reply`, which makes room again. If there is no room, `reply` has
  // been told so and the result is empty.
  template <typename Response>
  std::optional<Reply<Response>> Admit(const Message& request, Reply<Response> reply) {
    const size_t bytes = request.ByteSizeLong() + kBytesPerCall;
    if (!Enter(bytes)) {
      reply(Refuse(v1::REASON_OVERLOADED, "the server has too many calls in hand; retry shortly"));
      return std::nullopt;
    }
    return [this, bytes, reply = std::move(reply)](absl::StatusOr<Response> response) {
      reply(std::move(response));
      Leave(bytes);
    };
  }

  size_t bytes() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

  void WaitUntilEmpty() {
    std::unique_lock lock(mutex_);
    empty_.wait(lock, [this] { return bytes_ == 0; });
  }

 private:
  static constexpr size_t kCapacityBytes = 128 * limits::kMiB;
  static constexpr size_t kBytesPerCall = 2 * limits::kKiB;

  bool Enter(size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (bytes_ + bytes > kCapacityBytes) return false;
    bytes_ += bytes;
    return true;
  }

  void Leave(size_t bytes) {
    const std::lock_guard lock(mutex_);
    bytes_ -= bytes;
    if (bytes_ == 0) empty_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable empty_;
  size_t bytes_ = 0;
};

}  // namespace scoresheet
