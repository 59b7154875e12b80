#include "services/store/postgres/pool.h"

#include <algorithm>

#include "engine/core/status.h"
#include "services/store/postgres/abandoned.h"

namespace scoresheet::postgres {

absl::StatusOr<std::vector<Result>> Pool::Run(std::span<const Query> queries) {
  ASSIGN_OR_RETURN(Session session, Acquire());
  const Clock::time_point start = Clock::now();
  absl::StatusOr<std::vector<Result>> results = RunOn(session, queries);
  Release(results.ok() ? std::move(session) : Session(), results.status(), start);
  return results;
}

absl::StatusOr<Result> Pool::Run(const Query& query) {
  ASSIGN_OR_RETURN(std::vector<Result> results, Run({&query, 1}));
  return std::move(results[0]);
}

absl::StatusOr<Pool::Session> Pool::Acquire() {
  const Clock::time_point deadline = Clock::now() + kTimeout;
  MutexLock lock(mutex_);
  while (idle_.empty() && outage_.ok()) {
    if (!lock.WaitUntil(freed_, deadline) && idle_.empty()) {
      return absl::UnavailableError("every connection to PostgreSQL is waiting for an answer");
    }
  }
  if (!outage_.ok() && idle_.size() < kMaxConnections) return outage_;
  Session session = std::move(idle_.back());
  idle_.pop_back();
  return session;
}

void Pool::Release(Session session, const absl::Status& outcome, Clock::time_point start) {
  // A quick failure holds nobody up, and one slow statement among good ones is no outage.
  constexpr std::chrono::seconds kOutage{2};
  const Clock::time_point now = Clock::now();
  const MutexLock lock(mutex_);
  idle_.push_back(std::move(session));
  if (!absl::IsUnavailable(outcome)) {
    last_success_ = now;
    outage_ = absl::OkStatus();
  } else if (!outage_.ok() || now - std::max(start, last_success_) > kOutage) {
    outage_ = outcome;
    for (Session& idle : idle_) idle = {};  // They would each time out too.
    freed_.notify_all();
  }
  freed_.notify_one();
}

absl::StatusOr<std::vector<Result>> Pool::RunOn(Session& session,
                                                std::span<const Query> queries) const {
  const auto read = [&] {
    return durability_.Read(*session.connection, session.lease, {queries.begin(), queries.end()});
  };
  if (session.connection) {
    // It may have died while it was idle, as all do in a failover.
    if (auto results = read(); results.ok() || session.connection->timed_out()) return results;
    session = {};
  }
  ASSIGN_OR_RETURN(session.connection, ConnectAndEndAbandoned(endpoint_));
  return read();
}

}  // namespace scoresheet::postgres
