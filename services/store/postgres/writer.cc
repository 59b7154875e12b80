#include "services/store/postgres/writer.h"

#include "engine/core/status.h"
#include "services/store/postgres/batch.h"

namespace scoresheet::postgres {

void Writer::Write(std::span<Pending> group) {
  const absl::Status status = TryWrite(group);
  if (status.ok()) return;
  connection_.reset();
  // Even a refusal is withdrawn, since it may rest on a write in this group.
  const absl::Status unknown =
      Refuse(v1::REASON_OUTCOME_UNKNOWN, "the store cannot write: {}", MessageOf(status));
  for (Pending& pending : group) pending.outcome = unknown;
}

absl::Status Writer::TryWrite(std::span<Pending> group) {
  ASSIGN_OR_RETURN(const std::vector<Result> opened, LockAndRead(group));
  ASSIGN_OR_RETURN(Batch batch, Batch::From(opened));
  for (Pending& pending : group) pending.outcome = batch.Add(pending);
  return connection_->Run(std::move(batch).Closing()).status();
}

absl::StatusOr<std::vector<Result>> Writer::LockAndRead(std::span<const Pending> group) {
  const std::vector<Query> opening = Batch::Opening(group);
  if (connection_) {
    // It may have died while it was idle, and nothing has been written yet.
    if (auto opened = connection_->Run(opening); opened.ok()) return opened;
    connection_.reset();
  }
  ASSIGN_OR_RETURN(connection_, Connection::Open(url_));
  return connection_->Run(opening);
}

}  // namespace scoresheet::postgres
