#include "services/store/store.h"

#include <utility>

#include "engine/core/status.h"
#include "services/base/future_status.h"
#include "services/base/requester.h"

namespace scoresheet {

absl::Status MatchPruned(std::string_view id) {
  return Refuse(v1::REASON_MATCH_PRUNED, "match {} was pruned: only its tombstone is left",
                Quote(id));
}

bool IsPruned(const absl::Status& status) {
  return absl::IsNotFound(status) && ReasonOf(status) == v1::REASON_MATCH_PRUNED;
}

absl::Status TooManyConflicts() {
  return Refuse(v1::REASON_OVERLOADED, "other writes keep coming first; retry shortly");
}

absl::Status Store::CommitAndWait(Transaction transaction) {
  FutureStatus outcome;
  Commit(std::move(transaction), outcome.Setter());
  return outcome.Wait();
}

absl::Status Store::ForEachRow(Table table, std::string_view begin, std::string_view end,
                               absl::FunctionRef<absl::Status(Row&&)> visit) const {
  // In these tables, a row may take up to a mebibyte.
  const bool large = table == Table::kSnapshots || table == Table::kReports ||
                     table == Table::kLibrary || table == Table::kDisputes ||
                     table == Table::kAttempts;
  const size_t rows_at_once = large ? 32 : 256;
  for (std::string from(begin);;) {
    RETURN_IF_ERROR(CheckCancelled());
    ASSIGN_OR_RETURN(std::vector<Row> rows, Scan(table, from, end, rows_at_once));
    if (rows.empty()) return absl::OkStatus();
    from = rows.back().key + '\0';
    for (Row& row : rows) RETURN_IF_ERROR(visit(std::move(row)));
  }
}

}  // namespace scoresheet
