#include "services/store/postgres/feed_tail.h"

#include <chrono>

#include "engine/core/status.h"

namespace scoresheet::postgres {
namespace {

constexpr std::chrono::milliseconds kPollInterval{200};  // It also bounds the wait for a stop.

CursorPosition PositionAt(const Result& entries, int row) {
  return {.number = entries.Number(row, 0), .nonce = static_cast<uint32_t>(entries.Number(row, 1))};
}

}  // namespace

absl::StatusOr<CursorPosition> FeedTail::FindEnd(Connection& connection) {
  const Query query{"SELECT position, nonce FROM scoresheet.feed ORDER BY position DESC LIMIT 1"};
  ASSIGN_OR_RETURN(const std::vector<Result> results, connection.Run({&query, 1}));
  return results[0].rows() == 0 ? CursorPosition() : PositionAt(results[0], 0);
}

FeedTail::FeedTail(std::string url, CursorPosition position, WriteNotifier& notifier)
    : url_(std::move(url)),
      position_(position),
      notifier_(notifier),
      thread_([this](const std::stop_token& stop) {
        while (!stop.stop_requested() && !Follow(stop).ok()) {
          std::this_thread::sleep_for(kPollInterval);
        }
      }) {}

absl::Status FeedTail::Follow(const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Connection> connection, Connection::Open(url_));
  RETURN_IF_ERROR(connection->Execute("LISTEN scoresheet"));
  while (!stop.stop_requested()) {
    RETURN_IF_ERROR(NotifyNewEntries(*connection));
    RETURN_IF_ERROR(connection->AwaitNotification(kPollInterval));
  }
  return absl::OkStatus();
}

absl::Status FeedTail::NotifyNewEntries(Connection& connection) {
  // It starts with the last entry that was reported, to see that it is still there.
  const Query query{
      "SELECT position, nonce, match FROM scoresheet.feed WHERE position >= $1 "
      "ORDER BY position LIMIT 10000",
      {Int(position_.number)}};
  ASSIGN_OR_RETURN(const std::vector<Result> results, connection.Run({&query, 1}));
  const Result& entries = results[0];
  const bool resumes = position_.number > 0;
  if (resumes && (entries.rows() == 0 || PositionAt(entries, 0) != position_)) {
    ASSIGN_OR_RETURN(position_, FindEnd(connection));
    notifier_.NotifyRewind();
    return absl::OkStatus();
  }
  std::vector<std::string> ids;
  for (int i = resumes ? 1 : 0; i < entries.rows(); ++i) {
    position_ = PositionAt(entries, i);
    ids.emplace_back(entries.Bytes(i, 2));
  }
  notifier_.Notify(ids);
  return absl::OkStatus();
}

}  // namespace scoresheet::postgres
