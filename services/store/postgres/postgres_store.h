// The Store on PostgreSQL, which any number of servers may share. docs/internals/postgres.md
// describes it.

#pragma once

#include <cstddef>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/limits.h"
#include "services/store/store.h"

namespace scoresheet {

struct PostgresOptions {
  // Makes a store if the database holds none.
  bool create = true;

  // Uses a database even if its settings could lose a commit in a crash or a failover.
  bool allow_data_loss = false;

  // How much may wait for the next commit. An empty queue takes a transaction of any size.
  size_t queue_bytes = 64 * limits::kMiB;

  // A moment after this is requested, the store stops waiting for the database, and all fails.
  std::stop_token shutdown;
};

// `url` is as libpq takes it, and may name several hosts: the store follows the primary. While
// there is none, reads fail as UNAVAILABLE and writes as OUTCOME_UNKNOWN.
absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const std::string& url,
                                                         const PostgresOptions& options = {});

}  // namespace scoresheet
