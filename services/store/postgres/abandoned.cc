#include "services/store/postgres/abandoned.h"

#include <spdlog/spdlog.h>

#include <vector>

#include "engine/core/status.h"
#include "services/store/postgres/durability.h"

namespace scoresheet::postgres {

absl::StatusOr<std::unique_ptr<Connection>> ConnectAndEndAbandoned(
    const std::shared_ptr<Endpoint>& endpoint) {
  // The 3 seconds are less than lock_timeout, so a writer that has waited that out gets the lock.
  // A write that waits for the standby is left alone: ending it would make it visible to reads.
  const Query query{R"sql(
    SELECT wait_event_type = 'Client', pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE usename = session_user AND datname = current_database() AND state = 'active' AND (
      (wait_event_type = 'Client' AND state_change < now() - interval '3s' AND pid IN (
        SELECT pid FROM pg_locks
        WHERE relation = 'scoresheet.store'::regclass AND mode = 'RowShareLock'))
      OR (wait_event = 'SyncRep' AND state_change < now() - interval '5s' AND query = $1))
  )sql",
                    {kBarrierCommit}};
  ASSIGN_OR_RETURN(std::unique_ptr<Connection> connection, Connection::Open(endpoint));
  ASSIGN_OR_RETURN(const std::vector<Result> results, connection->Run({&query, 1}));
  for (int i = 0; i < results[0].rows(); ++i) {
    if (results[0].Number(i, 0) == 0) continue;
    spdlog::warn("took the store's lock from a server that stopped in the middle of a write");
  }
  return connection;
}

}  // namespace scoresheet::postgres
