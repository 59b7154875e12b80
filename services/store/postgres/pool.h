#pragma once

#include <condition_variable>
#include <memory>
#include <utility>
#include <vector>

#include "engine/core/mutex.h"
#include "services/store/postgres/connection.h"
#include "services/store/postgres/durability.h"

namespace scoresheet::postgres {

// Connections for reading, opened as they are needed. Thread-safe.
//
// It is also a circuit breaker. Once reads time out, one at a time tries the database and the rest
// fail at once, so that a queue of calls does not wait out a timeout each.
class Pool {
 public:
  Pool(std::shared_ptr<Endpoint> endpoint, Durability& durability)
      : endpoint_(std::move(endpoint)), durability_(durability) {}

  // The queries must be safe to run twice. The results hold only what is durable.
  absl::StatusOr<std::vector<Result>> Run(std::span<const Query> queries);
  absl::StatusOr<Result> Run(const Query& query);

 private:
  static constexpr size_t kMaxConnections = 8;

  struct Session {
    std::unique_ptr<Connection> connection;  // Null until it is opened.
    Durability::Lease lease;
  };

  absl::StatusOr<Session> Acquire();
  void Release(Session session, const absl::Status& outcome, Clock::time_point start);
  absl::StatusOr<std::vector<Result>> RunOn(Session& session, std::span<const Query> queries) const;

  const std::shared_ptr<Endpoint> endpoint_;
  Durability& durability_;
  Mutex mutex_;
  std::condition_variable freed_;
  std::vector<Session> idle_ ABSL_GUARDED_BY(mutex_){kMaxConnections};
  Clock::time_point last_success_ ABSL_GUARDED_BY(mutex_);
  absl::Status outage_ ABSL_GUARDED_BY(mutex_);  // Not OK while the breaker is open.
};

}  // namespace scoresheet::postgres
