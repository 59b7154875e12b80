#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "services/store/postgres/connection.h"

namespace scoresheet::postgres {

// Connections for reading, opened as they are needed. Thread-safe.
class Pool {
 public:
  explicit Pool(std::string url) : url_(std::move(url)) {}

  // The queries must be safe to run twice.
  absl::StatusOr<std::vector<Result>> Run(std::span<const Query> queries);
  absl::StatusOr<Result> Run(const Query& query);

 private:
  static constexpr size_t kMostConnections = 8;

  absl::StatusOr<std::vector<Result>> RunOn(std::unique_ptr<Connection>& connection,
                                            std::span<const Query> queries) const;

  const std::string url_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<std::unique_ptr<Connection>> idle_{kMostConnections};  // Null until they are opened.
};

}  // namespace scoresheet::postgres
