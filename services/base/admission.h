#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <unordered_map>

#include "absl/status/statusor.h"
#include "engine/core/message.h"
#include "engine/core/mutex.h"
#include "services/base/stream.h"

namespace scoresheet {

// Bounds the memory of the requests in progress, and with it every queue behind the API. A tenant
// may hold no more than it leaves free: one alone gets half, two get a third each, and a newcomer
// always finds room. Thread-safe.
class AdmissionController {
 public:
  // Holds a request's share until the last copy is gone.
  using Ticket = std::shared_ptr<void>;

  // Fails as OVERLOADED.
  absl::StatusOr<Ticket> Admit(size_t tenant, const Message& request);

  size_t bytes();
  void WaitUntilEmpty();

 private:
  void Release(size_t tenant, size_t bytes);

  Mutex mutex_;
  std::condition_variable empty_;
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  std::unordered_map<size_t, size_t> by_tenant_ ABSL_GUARDED_BY(mutex_);
};

// `reply`, made to hold the ticket until it has been called.
Reply Holding(AdmissionController::Ticket ticket, Reply reply);

}  // namespace scoresheet
