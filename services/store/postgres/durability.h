// Keeps replies from depending on a commit that a crash or a failover could lose.
//
// PostgreSQL shows a commit before a standby has it if the wait for the standby was cancelled, or
// the session or the primary died during it. So each commit leaves a nonce in the store's row, and
// a read that finds a nonce which this server has not seen replicated first waits for the standby.
//
// A primary that is cut off from its cluster answers reads even after another has taken over. So a
// session also waits for the standby whenever it has not done so lately, which such a primary
// fails.

#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "services/store/postgres/connection.h"

namespace scoresheet::postgres {

// How a read waits for the standby. Its words tell it from a write in pg_stat_activity.
inline constexpr char kBarrierCommit[] = "COMMIT /* scoresheet barrier */";

// Thread-safe.
class Durability {
 public:
  // Until when a session's database is taken to be the primary.
  struct Lease {
    Clock::time_point end;
  };

  struct Policy {
    bool several_hosts = false;  // Any of them may become the primary.
    bool allow_data_loss = false;
  };

  explicit Durability(Policy policy) : policy_(policy) {}

  // Runs the queries, and then fails if the database is set up so that it could lose a commit. The
  // settings can change at any time, and differ from host to host.
  absl::StatusOr<std::vector<Result>> RunAndCheckSettings(Connection& connection,
                                                          std::vector<Query> queries) const;

  // Runs queries that only read, and returns once all that they saw is durable and current.
  absl::StatusOr<std::vector<Result>> Read(Connection& connection, Lease& lease,
                                           std::vector<Query> queries);

  // The commit that left this nonce is durable, and so are all before it.
  void Confirm(uint32_t nonce) { confirmed_ = nonce; }

 private:
  const Policy policy_;
  std::atomic<int64_t> confirmed_ = -1;
};

}  // namespace scoresheet::postgres
