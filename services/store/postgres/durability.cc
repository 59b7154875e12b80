#include "services/store/postgres/durability.h"

#include <string_view>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet::postgres {
namespace {

// Far less than a failover takes: Patroni's leader key lasts at least 20 seconds.
constexpr std::chrono::seconds kLease{2};

absl::Status CouldLoseWrites(std::string_view cause) {
  return absl::UnavailableError(fmt::format(
      "PostgreSQL could lose acknowledged writes: {}; change that, or pass --allow-data-loss",
      cause));
}

Result TakeLast(std::vector<Result>& results) {
  Result last = std::move(results.back());
  results.pop_back();
  return last;
}

}  // namespace

absl::Status Durability::LookForStandbys(Connection& connection) {
  if (allow_data_loss_ || may_fail_over_ || Clock::now() < next_look_.load()) {
    return absl::OkStatus();
  }
  // Any role may see these columns. A logical subscriber has a database, and a backup has its name.
  const Query query{R"sql(
    SELECT current_setting('synchronous_standby_names') <> '' OR EXISTS (
      SELECT FROM pg_stat_replication JOIN pg_stat_activity AS sender USING (pid)
      WHERE datid IS NULL AND sender.application_name !~ '^(pg_basebackup|pg_receivewal|barman)')
  )sql"};
  ASSIGN_OR_RETURN(const std::vector<Result> results, connection.Run({&query, 1}));
  if (connection.HasSeveralHosts() || results[0].Number(0, 0) != 0) may_fail_over_ = true;
  next_look_ = Clock::now() + std::chrono::seconds(1);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Result>> Durability::RunAndCheckSettings(
    Connection& connection, std::vector<Query> queries) const {
  queries.push_back(
      {"SELECT current_setting('fsync'), current_setting('full_page_writes'), "
       "current_setting('synchronous_standby_names')"});
  ASSIGN_OR_RETURN(std::vector<Result> results, connection.Run(queries));
  const Result settings = TakeLast(results);
  if (allow_data_loss_) return results;
  if (settings.Bytes(0, 0) != "on") return CouldLoseWrites("fsync is off");
  if (settings.Bytes(0, 1) != "on") return CouldLoseWrites("full_page_writes is off");
  if (may_fail_over_ && settings.Bytes(0, 2).empty()) {
    return CouldLoseWrites(
        "the database can fail over, but the primary has no synchronous standby "
        "(synchronous_standby_names is empty)");
  }
  return results;
}

absl::StatusOr<std::vector<Result>> Durability::Read(Connection& connection, Lease& lease,
                                                     std::vector<Query> queries) {
  // Last, so that it finds a commit at least as late as any that the others saw.
  queries.push_back({"SELECT nonce FROM scoresheet.store"});
  ASSIGN_OR_RETURN(std::vector<Result> results, connection.Run(queries));
  const Result store = TakeLast(results);
  if (store.rows() != 1) return absl::UnavailableError("scoresheet.store must have one row");
  const auto nonce = static_cast<uint32_t>(store.Number(0, 0));
  const Clock::time_point now = Clock::now();
  if (nonce == confirmed_ && now < lease.end) return results;

  RETURN_IF_ERROR(LookForStandbys(connection));
  // A no-op write, whose commit returns once the standby has all of the WAL before it.
  std::vector<Query> barrier = {{"BEGIN"},
                                {"SELECT pg_logical_emit_message(true, 'scoresheet', '') "
                                 "WHERE current_setting('synchronous_standby_names') <> ''"},
                                {kBarrierCommit}};
  RETURN_IF_ERROR(RunAndCheckSettings(connection, std::move(barrier)).status());
  Confirm(nonce);
  lease.end = now + kLease;
  return results;
}

}  // namespace scoresheet::postgres
