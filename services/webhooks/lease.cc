#include "services/webhooks/lease.h"

#include <utility>

#include "engine/core/status.h"
#include "services/base/secrets.h"

namespace scoresheet {
namespace {

constexpr char kLeaseKey[] = "lease";
constexpr std::chrono::seconds kLeaseRenewal{1};
constexpr std::chrono::seconds kLeaseTerm{5};

}  // namespace

WebhookLease::~WebhookLease() {
  if (!held_) return;
  store_.Commit({.conditions = {{Table::kWebhooks, kLeaseKey, value_}},
                 .writes = {{Table::kWebhooks, kLeaseKey}}},
                [](const absl::Status&) {});  // Else it runs out.
}

absl::StatusOr<bool> WebhookLease::Hold() {
  if (!shared_) return true;
  const Clock::time_point now = Clock::now();
  if (held_ && now - changed_at_ < kLeaseRenewal) return true;
  if (!held_) {
    ASSIGN_OR_RETURN(auto value, store_.Get(Table::kWebhooks, kLeaseKey));
    if (value != value_) changed_at_ = Clock::now();
    value_ = std::move(value);
    if (value_ && now - changed_at_ < kLeaseTerm) return false;
  }
  std::string next = SecureRandomBytes(16);
  const absl::Status written =
      store_.CommitAndWait({.conditions = {{Table::kWebhooks, kLeaseKey, value_}},
                            .writes = {{Table::kWebhooks, kLeaseKey, next}}});
  held_ = written.ok();
  if (IsConflict(written)) return false;
  RETURN_IF_ERROR(written);
  value_ = std::move(next);
  changed_at_ = now;
  return true;
}

absl::Status WebhookLease::Commit(std::vector<Row> writes) {
  Transaction transaction{.writes = std::move(writes)};
  if (shared_) transaction.conditions = {{Table::kWebhooks, kLeaseKey, value_}};
  return store_.CommitAndWait(std::move(transaction));
}

}  // namespace scoresheet
