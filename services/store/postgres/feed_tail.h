#pragma once

#include <cstdint>
#include <string>
#include <thread>

#include "services/store/committer.h"
#include "services/store/cursor.h"
#include "services/store/postgres/connection.h"

namespace scoresheet::postgres {

// Notifies the listener of matches that any server writes. A NOTIFY only wakes it: it reads the
// feed from its own position, so it misses nothing while it has no connection. Not a PeriodicTask:
// it blocks on a socket, and pauses only to reconnect.
class FeedTail {
 public:
  static absl::StatusOr<CursorPosition> FindEnd(Connection& connection);

  FeedTail(std::string url, CursorPosition position, WriteNotifier& notifier);

 private:
  absl::Status Follow(const std::stop_token& stop);
  absl::Status NotifyNewEntries(Connection& connection);

  const std::string url_;
  CursorPosition position_;
  WriteNotifier& notifier_;
  std::jthread thread_;
};

}  // namespace scoresheet::postgres
