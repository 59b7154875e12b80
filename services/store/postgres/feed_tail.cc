#include "services/store/postgres/feed_tail.h"

#include <chrono>

#include "engine/core/status.h"

namespace scoresheet::postgres {
namespace {

constexpr std::chrono::milliseconds kTailPatience{200};  // It also bounds the wait for a stop.

CursorPlace PlaceIn(const Result& entries, int row) {
  return {.number = entries.Number(row, 0), .nonce = static_cast<uint32_t>(entries.Number(row, 1))};
}

}  // namespace

absl::StatusOr<CursorPlace> FeedTail::FindEnd(Connection& connection) {
  const Query query{"SELECT position, nonce FROM scoresheet.feed ORDER BY position DESC LIMIT 1"};
  ASSIGN_OR_RETURN(const std::vector<Result> results, connection.Run({&query, 1}));
  return results[0].rows() == 0 ? CursorPlace() : PlaceIn(results[0], 0);
}

FeedTail::FeedTail(std::string url, CursorPlace place, Announcer& announcer)
    : url_(std::move(url)),
      place_(place),
      announcer_(announcer),
      thread_([this](const std::stop_token& stop) {
        while (!stop.stop_requested() && !Follow(stop).ok())
          std::this_thread::sleep_for(kTailPatience);
      }) {}

absl::Status FeedTail::Follow(const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Connection> connection, Connection::Open(url_));
  RETURN_IF_ERROR(connection->Execute("LISTEN scoresheet"));
  while (!stop.stop_requested()) {
    RETURN_IF_ERROR(AnnounceNews(*connection));
    RETURN_IF_ERROR(connection->AwaitNotification(kTailPatience));
  }
  return absl::OkStatus();
}

absl::Status FeedTail::AnnounceNews(Connection& connection) {
  // It starts with the last entry that was announced, to see that it is still there.
  const Query query{
      "SELECT position, nonce, match FROM scoresheet.feed WHERE position >= $1 "
      "ORDER BY position LIMIT 10000",
      {Int(place_.number)}};
  ASSIGN_OR_RETURN(const std::vector<Result> results, connection.Run({&query, 1}));
  const Result& entries = results[0];
  const bool resumes = place_.number > 0;
  if (resumes && (entries.rows() == 0 || PlaceIn(entries, 0) != place_)) {
    ASSIGN_OR_RETURN(place_, FindEnd(connection));
    announcer_.AnnounceRewind();
    return absl::OkStatus();
  }
  std::vector<std::string> ids;
  for (int i = resumes ? 1 : 0; i < entries.rows(); ++i) {
    place_ = PlaceIn(entries, i);
    ids.emplace_back(entries.Bytes(i, 2));
  }
  announcer_.Announce(ids);
  return absl::OkStatus();
}

}  // namespace scoresheet::postgres
