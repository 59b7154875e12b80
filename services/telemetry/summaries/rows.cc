#include "services/telemetry/summaries/rows.h"

#include "engine/core/status.h"
#include "services/telemetry/summaries/upgrade.h"

namespace scoresheet::summaries {

absl::StatusOr<Row> ReadRow(const Store& store, std::string key) {
  ASSIGN_OR_RETURN(std::optional<std::string> value, store.Get(Table::kSummaries, key));
  return Row{Table::kSummaries, std::move(key), std::move(value)};
}

absl::StatusOr<Checkpoint> DecodeCheckpoint(const Row& row) {
  if (!row.value) return Checkpoint();
  if (std::optional<Checkpoint> upgraded = UpgradeCheckpoint(*row.value)) return *upgraded;
  return DecodeRow<Checkpoint>(row);
}

absl::StatusOr<Checkpoint> ReadCurrentCheckpoint(const Store& store) {
  ASSIGN_OR_RETURN(const Row row, ReadRow(store, kCurrentKey));
  return DecodeCheckpoint(row);
}

absl::Status DamagedSummaries() {
  return Damaged("a row of the summaries does not decode; `scoresheet rebuild` makes them again");
}

}  // namespace scoresheet::summaries
