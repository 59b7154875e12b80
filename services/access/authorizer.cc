#include "services/access/authorizer.h"

#include <algorithm>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet {

absl::StatusOr<std::shared_ptr<Visit>> Guard::Enter(std::string_view method,
                                                    std::string_view token) {
  ASSIGN_OR_RETURN(std::shared_ptr<Badge> badge, badges_.Find(token));
  RETURN_IF_ERROR(badge->CheckValid(around_.now_ms()));
  const AccessRule* rule = FindAccessRule(method);
  if (rule == nullptr) {
    return Refuse(v1::REASON_NOT_ALLOWED, "{} has no entry in the access table", method);
  }
  if (!rule->Admits(badge->claims.caller)) return rule->Refusal(badge->claims.caller);
  // A rate alone would let one token open streams for as long as it lasts.
  constexpr uint32_t kLeastStreams = 100;
  const uint32_t most = std::max(kLeastStreams, badge->limit.per_second());
  if (badge->visits >= most) {
    return Refuse(v1::REASON_OVERLOADED, "the token has {} streams open; close some", most);
  }
  return std::make_shared<Visit>(around_, *rule, std::move(badge));
}

void Guard::EndWithToken(const std::shared_ptr<Visit>& visit,
                         std::function<void(absl::Status)> end) {
  const std::scoped_lock lock(mutex_);
  leases_.push_back({visit, std::move(end)});
}

absl::Status Guard::Tick() {
  if (const auto now = std::chrono::steady_clock::now(); now >= next_reload_) {
    next_reload_ = now + std::chrono::seconds(1);
    last_reload_ = ring_.Reload();
  }
  EndLapsedVisits();
  return last_reload_;
}

void Guard::EndLapsedVisits() {
  std::vector<std::function<void()>> due;
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(leases_, [&due](const Lease& lease) {
      const std::shared_ptr<Visit> visit = lease.visit.lock();
      if (visit == nullptr) return true;
      const absl::Status valid = visit->CheckValid();
      if (!valid.ok()) due.emplace_back([end = lease.end, valid] { end(valid); });
      return !valid.ok();
    });
  }
  for (const auto& end : due) end();
}

}  // namespace scoresheet
