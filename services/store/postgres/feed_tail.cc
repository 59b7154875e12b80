#include "services/store/postgres/feed_tail.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <thread>
#include <utility>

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

FeedTail::FeedTail(std::shared_ptr<Endpoint> endpoint, CursorPosition position,
                   WriteNotifier& notifier)
    : endpoint_(std::move(endpoint)),
      position_(position),
      notifier_(notifier),
      task_("follow the feed", {.pause = {}, .run_first = false}, [this](const std::stop_token&) {
        absl::Status status = Step();
        if (!status.ok()) {
          connection_.reset();
          std::this_thread::sleep_for(kPollInterval);
        }
        return status;
      }) {}

absl::Status FeedTail::Step() {
  if (connection_ == nullptr) {
    ASSIGN_OR_RETURN(connection_, Connection::Open(endpoint_));
    RETURN_IF_ERROR(connection_->Execute("LISTEN scoresheet"));
  }
  RETURN_IF_ERROR(NotifyNewEntries(*connection_));
  return connection_->AwaitNotification(kPollInterval);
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
    spdlog::error("the database has gone back in time: a restore or a failover has lost writes");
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
