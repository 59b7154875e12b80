#pragma once

#include <memory>

#include "services/base/periodic_task.h"
#include "services/store/committer.h"
#include "services/store/cursor.h"
#include "services/store/postgres/connection.h"

namespace scoresheet::postgres {

// Notifies the listener of matches that any server writes. A NOTIFY only wakes it: it reads the
// feed from its own position, so it misses nothing while it has no connection.
class FeedTail {
 public:
  static absl::StatusOr<CursorPosition> FindEnd(Connection& connection);

  FeedTail(std::shared_ptr<Endpoint> endpoint, CursorPosition position, WriteNotifier& notifier);

 private:
  absl::Status Step();
  absl::Status NotifyNewEntries(Connection& connection);

  const std::shared_ptr<Endpoint> endpoint_;
  CursorPosition position_;
  WriteNotifier& notifier_;
  std::unique_ptr<Connection> connection_;
  PeriodicTask task_;
};

}  // namespace scoresheet::postgres
