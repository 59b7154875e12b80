#pragma once

#include <condition_variable>
#include <memory>
#include <string>
#include <vector>

#include "engine/core/mutex.h"
#include "services/store/postgres/connection.h"
#include "services/store/postgres/durability.h"

namespace scoresheet::postgres {

// Connections for reading, opened as they are needed. Thread-safe.
class Pool {
 public:
  Pool(std::string url, Durability& durability) : url_(std::move(url)), durability_(durability) {}

  // The queries must be safe to run twice. The results hold only what is durable.
  absl::StatusOr<std::vector<Result>> Run(std::span<const Query> queries);
  absl::StatusOr<Result> Run(const Query& query);

 private:
  static constexpr size_t kMaxConnections = 8;

  absl::StatusOr<std::vector<Result>> RunOn(std::unique_ptr<Connection>& connection,
                                            std::span<const Query> queries) const;

  const std::string url_;
  Durability& durability_;
  Mutex mutex_;
  std::condition_variable freed_;
  // Null until they are opened.
  std::vector<std::unique_ptr<Connection>> idle_ ABSL_GUARDED_BY(mutex_){kMaxConnections};
};

}  // namespace scoresheet::postgres
