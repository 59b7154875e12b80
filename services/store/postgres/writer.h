#pragma once

#include <memory>
#include <span>
#include <utility>

#include "services/store/committer.h"
#include "services/store/postgres/connection.h"
#include "services/store/postgres/durability.h"

namespace scoresheet::postgres {

// Writes a group as one transaction, in two round trips: lock and read, then write and commit.
//
// The lock is one row, held to the commit. So the groups of all servers commit in the order of
// their feed positions, and a reader can never pass a position that is filled in later.
class Writer {
 public:
  Writer(std::shared_ptr<Endpoint> endpoint, Durability& durability)
      : endpoint_(std::move(endpoint)), durability_(durability) {}

  absl::Status Write(std::span<PendingCommit> group);

 private:
  absl::StatusOr<std::vector<Result>> LockAndRead(std::span<const PendingCommit> group);
  absl::Status TryWrite(std::span<PendingCommit> group);

  const std::shared_ptr<Endpoint> endpoint_;
  Durability& durability_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace scoresheet::postgres
