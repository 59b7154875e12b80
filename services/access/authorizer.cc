#include "services/access/authorizer.h"

#include <algorithm>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet {

absl::StatusOr<std::shared_ptr<CallContext>> Authorizer::Enter(std::string_view method,
                                                               std::string_view token) {
  ASSIGN_OR_RETURN(std::shared_ptr<VerifiedToken> verified, tokens_.Find(token));
  RETURN_IF_ERROR(verified->CheckValid(dependencies_.now_ms()));
  const AccessRule* rule = FindAccessRule(method);
  if (rule == nullptr) {
    return Refuse(v1::REASON_NOT_ALLOWED, "{} has no entry in the access table", method);
  }
  if (!rule->Admits(verified->claims.caller)) return rule->Refusal(verified->claims.caller);
  // A rate alone would let one token open streams for as long as it lasts.
  constexpr uint32_t kLeastStreams = 100;
  const uint32_t most = std::max(kLeastStreams, verified->limit.per_second());
  if (verified->open_calls >= most) {
    return Refuse(v1::REASON_OVERLOADED, "the token has {} streams open; close some", most);
  }
  return std::make_shared<CallContext>(dependencies_, *rule, std::move(verified));
}

void Authorizer::EndWithToken(const std::shared_ptr<CallContext>& context,
                              std::function<void(absl::Status)> end) {
  const MutexLock lock(mutex_);
  leases_.push_back({context, std::move(end)});
}

absl::Status Authorizer::EndExpiredCalls() {
  std::vector<std::function<void()>> due;
  {
    const MutexLock lock(mutex_);
    std::erase_if(leases_, [&due](const Lease& lease) {
      const std::shared_ptr<CallContext> context = lease.context.lock();
      if (context == nullptr) return true;
      const absl::Status valid = context->CheckValid();
      if (!valid.ok()) due.emplace_back([end = lease.end, valid] { end(valid); });
      return !valid.ok();
    });
  }
  for (const auto& end : due) end();
  return absl::OkStatus();
}

}  // namespace scoresheet
