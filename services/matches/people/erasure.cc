#include "services/matches/people/erasure.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/core/status.h"

namespace scoresheet {

bool Erasure::IsDistinctive() const {
  return player.size() >= 3 && std::ranges::any_of(player, [](char c) {
           return absl::ascii_isalpha(c) || !absl::ascii_isascii(c);
         });
}

absl::StatusOr<uint64_t> Erasure::RewriteRows(
    Store& store, Table table, std::string_view begin, std::string_view end,
    const std::function<absl::StatusOr<bool>(Row&)>& change) const {
  const auto rewrite = [&](Row row) -> absl::StatusOr<bool> {
    while (row.value) {
      Row changed = row;
      ASSIGN_OR_RETURN(const bool differs, change(changed));
      if (!differs || dry_run) return differs;
      const absl::Status status = store.CommitAndWait({.conditions = {row}, .writes = {changed}});
      if (status.ok()) return true;
      if (!absl::IsAborted(status)) return status;
      ASSIGN_OR_RETURN(row.value, store.Get(row.table, row.key));
    }
    return false;
  };

  constexpr size_t kRowsAtOnce = 256;
  uint64_t count = 0;
  for (std::string from(begin);;) {
    ASSIGN_OR_RETURN(std::vector<Row> rows, store.Scan(table, from, end, kRowsAtOnce));
    if (rows.empty()) return count;
    from = rows.back().key + '\0';
    for (Row& row : rows) {
      ASSIGN_OR_RETURN(const bool changed, rewrite(std::move(row)));
      if (changed) ++count;
    }
  }
}

}  // namespace scoresheet
