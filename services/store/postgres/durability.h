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

  explicit Durability(bool allow_data_loss) : allow_data_loss_(allow_data_loss) {}

  // Once it has seen several hosts or a standby, which one address such as a proxy's may hide, the
  // settings must name a synchronous standby. It looks at most once a second.
  absl::Status LookForStandbys(Connection& connection);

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
  const bool allow_data_loss_;
  std::atomic<bool> may_fail_over_ = false;
  std::atomic<Clock::time_point> next_look_;
  std::atomic<int64_t> confirmed_ = -1;
};

}  // namespace scoresheet::postgres
