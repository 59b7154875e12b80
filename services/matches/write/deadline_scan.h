#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "services/store/store.h"

namespace scoresheet {

// Reads the rows of Table::kDeadlines that are due, a page at a time. Rows that are left for other
// servers stay in the table, so it steps over them: they neither hold up the rows behind them nor
// cost work at every tick. For one thread.
class DeadlineScan {
 public:
  explicit DeadlineScan(std::string begin) : begin_(std::move(begin)), from_(begin_) {}

  // Some of the rows with keys below `end`.
  absl::StatusOr<std::vector<Row>> Next(const Store& store, const std::string& end, int64_t now_ms);

  // If `failure` says that this server lacks the match's rules, as in a rolling upgrade, it leaves
  // the row to the others and returns true.
  bool LeaveToOthers(const std::string& key, const absl::Status& failure);

 private:
  const std::string begin_;
  std::string from_;
  bool reached_end_ = true;
  int64_t began_ms_ = 0;
};

}  // namespace scoresheet
