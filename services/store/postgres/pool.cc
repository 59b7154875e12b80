#include "services/store/postgres/pool.h"

#include "engine/core/status.h"

namespace scoresheet::postgres {

absl::StatusOr<std::vector<Result>> Pool::Run(std::span<const Query> queries) {
  MutexLock lock(mutex_);
  while (idle_.empty()) lock.Wait(freed_);
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  lock.Unlock();

  absl::StatusOr<std::vector<Result>> results = RunOn(connection, queries);
  if (!results.ok()) connection.reset();

  lock.Lock();
  idle_.push_back(std::move(connection));
  freed_.notify_one();
  return results;
}

absl::StatusOr<Result> Pool::Run(const Query& query) {
  ASSIGN_OR_RETURN(std::vector<Result> results, Run({&query, 1}));
  return std::move(results[0]);
}

absl::StatusOr<std::vector<Result>> Pool::RunOn(std::unique_ptr<Connection>& connection,
                                                std::span<const Query> queries) const {
  const auto read = [&] { return durability_.Read(*connection, {queries.begin(), queries.end()}); };
  if (connection) {
    // It may have died while it was idle, as all do in a failover.
    if (auto results = read(); results.ok()) return results;
  }
  ASSIGN_OR_RETURN(connection, Connection::Open(url_));
  return read();
}

}  // namespace scoresheet::postgres
