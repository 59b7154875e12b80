#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "services/telemetry/summaries/rows.h"

namespace scoresheet::summaries {

// What one transaction adds to a set of sums, and subtracts from it.
class Changes {
 public:
  void Add(const Contribution& contribution, Sign sign);

  // Adds or subtracts what a match's mark stands for. `ended` is its contribution, for
  // `kCountedMark`.
  absl::Status AddMarked(const std::optional<std::string>& mark, const Contribution& ended,
                         Sign sign);

  size_t rows() const { return rows_; }
  int64_t matches() const { return matches_; }

  // Appends the rows under `keys` as they are with the changes.
  absl::Status Write(const Store& store, const Keys& keys, std::vector<Row>& writes) const;

  // The same for a generation, whose checkpoint also changes. That is for the caller to write.
  absl::Status Write(const Store& store, Checkpoint& checkpoint, std::vector<Row>& writes) const;

 private:
  template <typename Value>
  absl::Status AddToRow(const Store& store, std::string key, const Value& change,
                        std::vector<Row>& writes) const;

  std::map<std::pair<std::string, Partition>, Figures> figures_;  // By game and partition.
  size_t rows_ = 0;
  int64_t matches_ = 0;
  int64_t unreadable_ = 0;
  bool adds_ = false;
};

}  // namespace scoresheet::summaries
