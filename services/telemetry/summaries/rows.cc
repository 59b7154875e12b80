#include "services/telemetry/summaries/rows.h"

#include "engine/core/status.h"
#include "services/telemetry/summaries/upgrade.h"

namespace scoresheet::summaries {

absl::StatusOr<Row> ReadRow(const Store& store, std::string key) {
  ASSIGN_OR_RETURN(std::optional<std::string> value, store.Get(Table::kSummaries, key));
  return Row{Table::kSummaries, std::move(key), std::move(value)};
}

absl::Status ScanRows(const Store& store, std::string begin, const std::string& end,
                      const std::function<absl::Status(const Row&)>& visit) {
  constexpr size_t kRowsAtOnce = 1024;
  while (true) {
    ASSIGN_OR_RETURN(const auto rows, store.Scan(Table::kSummaries, begin, end, kRowsAtOnce));
    if (rows.empty()) return absl::OkStatus();
    for (const Row& row : rows) RETURN_IF_ERROR(visit(row));
    begin = rows.back().key + '\0';
  }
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
