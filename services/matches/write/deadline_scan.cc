#include "services/matches/write/deadline_scan.h"

#include <algorithm>
#include <cstdlib>

#include "engine/core/status.h"

namespace scoresheet {

absl::StatusOr<std::vector<Row>> DeadlineScan::Next(const Store& store, const std::string& end,
                                                    int64_t now_ms) {
  constexpr size_t kRowsAtOnce = 1024;
  constexpr int64_t kBeginAgainMs = 10'000;  // Rows of its own may lie among those stepped over.
  if (reached_end_ && std::abs(now_ms - began_ms_) >= kBeginAgainMs) {
    from_ = begin_;
    began_ms_ = now_ms;
  }
  ASSIGN_OR_RETURN(std::vector<Row> rows, store.Scan(Table::kDeadlines, from_, end, kRowsAtOnce));
  reached_end_ = rows.size() < kRowsAtOnce;
  return rows;
}

bool DeadlineScan::LeaveToOthers(const std::string& key, const absl::Status& failure) {
  if (ReasonOf(failure) != v1::REASON_UNKNOWN_GAME) return false;
  from_ = std::max(from_, key + '\0');
  return true;
}

}  // namespace scoresheet
