#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/store/store.h"

namespace scoresheet {

// Lets one of the servers that share a store send webhooks. The holder keeps changing a row, and
// another takes over once it has seen that row stand still, so their clocks need not agree. For one
// thread at a time.
class WebhookLease {
 public:
  // A store that is not `shared` has no other server, and its lease costs no wait and no write.
  WebhookLease(Store& store, bool shared) : store_(store), shared_(shared) {}
  WebhookLease(const WebhookLease&) = delete;
  WebhookLease& operator=(const WebhookLease&) = delete;

  // Hands it over, if the store takes the write before it closes.
  ~WebhookLease();

  // Takes it or renews it, if it is time to. Returns whether this server holds it.
  absl::StatusOr<bool> Hold();

  // Writes the rows and waits, unless another server has taken the lease.
  absl::Status Commit(std::vector<Row> writes);

 private:
  using Clock = std::chrono::steady_clock;

  Store& store_;
  const bool shared_;
  bool held_ = false;
  std::optional<std::string> value_;  // Of the row, when it was last seen or written.
  Clock::time_point changed_at_;
};

}  // namespace scoresheet
