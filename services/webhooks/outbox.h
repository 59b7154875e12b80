// The webhooks that are yet to be delivered. They are derived from the feed, so play writes nothing
// for them. docs/internals/tables.md describes the rows.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/matches/repository.h"
#include "services/webhooks/poster.h"

namespace scoresheet {

// It names no player: its body is made when it is sent, so erasure reaches it.
struct PendingWebhook {
  static void Fields(auto& self, auto& visit) {
    visit(self.match, self.voided, self.happened_ms, self.queued_ms, self.due_ms);
  }

  Row ToRow() const;
  Row ToDeletion() const;
  absl::StatusOr<WebhookMessage> ToMessage(const MatchRepository& repository) const;

  std::string match;
  bool voided = false;  // Otherwise the match has finished.
  int64_t happened_ms = 0;
  int64_t queued_ms = 0;
  int64_t due_ms = 0;
};

// How far the feed has been read into the outbox, and how much that holds. It is one row, which
// changes in the same transaction as the others.
struct Outbox {
  static void Fields(auto& self, auto& visit) {
    visit(self.cursor, self.caught_up_ms, self.rereading, self.size);
  }

  // Makes one at the feed's end if the store has none, so that history is not sent.
  static absl::StatusOr<Outbox> Open(Store& store, int64_t now_ms);

  // Reads on in the feed, for a bounded time, and adds to `writes` what it finds. Returns whether
  // there is more.
  absl::StatusOr<bool> Fill(const MatchRepository& repository, int64_t now_ms,
                            std::vector<Row>& writes);

  Row ToRow() const;

  std::string cursor;
  int64_t caught_up_ms = 0;  // All that had happened by then has been queued.
  bool rereading = false;    // The store lost the cursor's place, so it went back to the start.
  uint64_t size = 0;
};

// Up to `limit`, the most overdue first.
absl::StatusOr<std::vector<PendingWebhook>> DueWebhooks(const Store& store, int64_t now_ms,
                                                        size_t limit);

}  // namespace scoresheet
