#include "services/base/admission.h"

#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

// An arena holds a request's many small parts, but not the text of its strings.
size_t MemoryOf(const Message& request) {
  constexpr size_t kBytesPerCall = 2 * limits::kKiB;
  const google::protobuf::Arena* arena = request.GetArena();
  return kBytesPerCall + request.ByteSizeLong() + (arena == nullptr ? 0 : arena->SpaceAllocated());
}

}  // namespace

absl::StatusOr<AdmissionController::Ticket> AdmissionController::Admit(size_t tenant,
                                                                       const Message& request) {
  constexpr size_t kCapacityBytes = 256 * limits::kMiB;
  const size_t bytes = MemoryOf(request);
  const MutexLock lock(mutex_);
  const auto own = by_tenant_.find(tenant);
  const size_t own_bytes = bytes + (own == by_tenant_.end() ? 0 : own->second);
  if (bytes_ + bytes + own_bytes > kCapacityBytes) {
    return Refuse(v1::REASON_OVERLOADED,
                  "the server is overloaded: too many requests are in progress; retry shortly");
  }
  bytes_ += bytes;
  by_tenant_[tenant] = own_bytes;
  return Ticket(this, [this, tenant, bytes](void*) { Release(tenant, bytes); });
}

void AdmissionController::Release(size_t tenant, size_t bytes) {
  const MutexLock lock(mutex_);
  const auto own = by_tenant_.find(tenant);
  own->second -= bytes;
  if (own->second == 0) by_tenant_.erase(own);
  bytes_ -= bytes;
  if (bytes_ == 0) empty_.notify_all();
}

size_t AdmissionController::bytes() {
  const MutexLock lock(mutex_);
  return bytes_;
}

void AdmissionController::WaitUntilEmpty() {
  MutexLock lock(mutex_);
  while (bytes_ > 0) lock.Wait(empty_);
}

Reply Holding(AdmissionController::Ticket ticket, Reply reply) {
  const auto held = std::make_shared<AdmissionController::Ticket>(std::move(ticket));
  return [held, reply = std::move(reply)](absl::StatusOr<AnyMessage> response) {
    const AdmissionController::Ticket until_return = std::move(*held);
    reply(std::move(response));
  };
}

}  // namespace scoresheet
