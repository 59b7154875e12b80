#include "services/summaries/rows.h"

#include "engine/core/status.h"

namespace scoresheet::summaries {

absl::StatusOr<Row> ReadRow(const Store& store, std::string key) {
  ASSIGN_OR_RETURN(std::optional<std::string> value, store.Get(Table::kSummaries, key));
  return Row{Table::kSummaries, std::move(key), std::move(value)};
}

absl::Status DamagedSummaries() {
  return Damaged("a row of the summaries does not decode; `scoresheet rebuild` makes them again");
}

}  // namespace scoresheet::summaries
