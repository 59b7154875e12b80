#include "services/store/postgres/writer.h"

#include "engine/core/status.h"
#include "services/store/cursor.h"
#include "services/store/postgres/abandoned.h"
#include "services/store/postgres/batch.h"

namespace scoresheet::postgres {

absl::Status Writer::Write(std::span<PendingCommit> group) {
  absl::Status status = TryWrite(group);
  if (status.ok()) return absl::OkStatus();
  connection_.reset();
  // In a larger group the damage may be another match's, and a retry may well succeed.
  if (absl::IsDataLoss(status) && group.size() == 1) return status;
  return Refuse(v1::REASON_OUTCOME_UNKNOWN, "the store cannot write: {}", MessageOf(status));
}

absl::Status Writer::TryWrite(std::span<PendingCommit> group) {
  ASSIGN_OR_RETURN(const std::vector<Result> opened, LockAndRead(group));
  ASSIGN_OR_RETURN(Batch batch, Batch::From(opened));
  batch.AddGroup(group);
  // The settings are checked again, because removing the standby releases a waiting commit.
  const uint32_t nonce = RandomNonce();
  RETURN_IF_ERROR(
      durability_.RunAndCheckSettings(*connection_, std::move(batch).CommitQueries(nonce))
          .status());
  durability_.Confirm(nonce);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Result>> Writer::LockAndRead(std::span<const PendingCommit> group) {
  const auto open = [&] {
    return durability_.RunAndCheckSettings(*connection_, Batch::BeginQueries(group));
  };
  if (connection_) {
    // It may have died while it was idle, or met an abandoned lock. Nothing is written yet.
    if (auto opened = open(); opened.ok() || connection_->timed_out()) return opened;
    connection_.reset();
  }
  ASSIGN_OR_RETURN(connection_, ConnectAndEndAbandoned(endpoint_));
  return open();
}

}  // namespace scoresheet::postgres
