#include "services/access/authorizer.h"

#include <algorithm>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet {

absl::StatusOr<std::shared_ptr<VerifiedToken>> Authorizer::Authenticate(std::string_view token) {
  ASSIGN_OR_RETURN(std::shared_ptr<VerifiedToken> verified, tokens_.Find(token));
  RETURN_IF_ERROR(verified->CheckValid(dependencies_.now_ms()));
  const RateLimit::Clock::time_point now = RateLimit::Clock::now();
  if (verified->limit.Overflows(now)) return verified->limit.Refusal(now);
  return verified;
}

absl::StatusOr<std::shared_ptr<CallContext>> Authorizer::Enter(std::string_view method,
                                                               std::string_view token) {
  ASSIGN_OR_RETURN(std::shared_ptr<VerifiedToken> verified, Authenticate(token));
  const AccessRule* rule = FindAccessRule(method);
  if (rule == nullptr) {
    return Refuse(v1::REASON_NOT_ALLOWED, "{} has no entry in the access table", method);
  }
  if (!rule->Admits(verified->claims.caller)) return rule->Refusal(verified->claims.caller);
  // A rate limit alone would not bound the streams that one token has open.
  constexpr uint32_t kMinStreamLimit = 100;
  const uint32_t limit = std::max(kMinStreamLimit, verified->limit.per_second());
  if (verified->open_calls >= limit) {
    return Refuse(v1::REASON_OVERLOADED, "the token has {} streams open; close some", limit);
  }
  return std::make_shared<CallContext>(dependencies_, *rule, std::move(verified));
}

void Authorizer::EndWithToken(const std::shared_ptr<CallContext>& context,
                              std::function<void(absl::Status)> end) {
  const MutexLock lock(mutex_);
  open_calls_.push_back({context, std::move(end)});
}

absl::Status Authorizer::EndExpiredCalls() {
  std::vector<std::function<void()>> expired;
  {
    const MutexLock lock(mutex_);
    std::erase_if(open_calls_, [&expired](const OpenCall& call) {
      const std::shared_ptr<CallContext> context = call.context.lock();
      if (context == nullptr) return true;
      const absl::Status valid = context->CheckValid();
      if (!valid.ok()) expired.emplace_back([end = call.end, valid] { end(valid); });
      return !valid.ok();
    });
  }
  for (const auto& end : expired) end();
  return absl::OkStatus();
}

}  // namespace scoresheet
