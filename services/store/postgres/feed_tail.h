#pragma once

#include <cstdint>
#include <string>
#include <thread>

#include "services/store/committer.h"
#include "services/store/cursor.h"
#include "services/store/postgres/connection.h"

namespace scoresheet::postgres {

// Announces the matches that any server writes. A NOTIFY only wakes it: it reads the feed from its
// own position, so it misses nothing while it has no connection.
class FeedTail {
 public:
  static absl::StatusOr<CursorPlace> FindEnd(Connection& connection);

  FeedTail(std::string url, CursorPlace place, Announcer& announcer);

 private:
  absl::Status Follow(const std::stop_token& stop);
  absl::Status AnnounceNews(Connection& connection);

  const std::string url_;
  CursorPlace place_;
  Announcer& announcer_;
  std::jthread thread_;
};

}  // namespace scoresheet::postgres
