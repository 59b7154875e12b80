#include "services/store/postgres/feed_tail.h"

#include <chrono>

#include "engine/core/status.h"

namespace scoresheet::postgres {
namespace {

constexpr std::chrono::milliseconds kTailPatience{200};  // It also bounds the wait for a stop.

}  // namespace

FeedTail::FeedTail(std::string url, uint64_t position, Announcer& announcer)
    : url_(std::move(url)),
      position_(position),
      announcer_(announcer),
      thread_([this](const std::stop_token& stop) {
        while (!stop.stop_requested() && !Follow(stop).ok())
          std::this_thread::sleep_for(kTailPatience);
      }) {}

absl::Status FeedTail::Follow(const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Connection> connection, Connection::Open(url_));
  RETURN_IF_ERROR(connection->Execute("LISTEN scoresheet"));
  while (!stop.stop_requested()) {
    const Query query{
        "SELECT position, match FROM scoresheet.feed WHERE position > $1 "
        "ORDER BY position LIMIT 10000",
        {Int(position_)}};
    ASSIGN_OR_RETURN(const std::vector<Result> results, connection->Run({&query, 1}));
    const Result& entries = results[0];
    std::vector<std::string> ids;
    for (int i = 0; i < entries.rows(); ++i) {
      position_ = entries.Number(i, 0);
      ids.emplace_back(entries.Bytes(i, 1));
    }
    announcer_.Announce(ids);
    RETURN_IF_ERROR(connection->AwaitNotification(kTailPatience));
  }
  return absl::OkStatus();
}

}  // namespace scoresheet::postgres
