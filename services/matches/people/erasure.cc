#include "services/matches/people/erasure.h"

#include <algorithm>
#include <utility>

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
  uint64_t count = 0;
  absl::Status damage;  // It must not shield the rows after it.
  RETURN_IF_ERROR(store.ForEachRow(table, begin, end, [&](Row row) {
    bool stale = false;
    absl::Status status = RetryOnConflict([&]() -> absl::Status {
      if (std::exchange(stale, true)) {
        ASSIGN_OR_RETURN(row.value, store.Get(table, row.key));
        if (!row.value) return absl::OkStatus();
      }
      Row changed = row;
      ASSIGN_OR_RETURN(const bool differs, change(changed));
      if (differs && !dry_run) {
        RETURN_IF_ERROR(store.CommitAndWait({.conditions = {row}, .writes = {changed}}));
      }
      if (differs) ++count;
      return absl::OkStatus();
    });
    if (absl::IsDataLoss(status)) damage.Update(std::exchange(status, {}));
    return status;
  }));
  RETURN_IF_ERROR(damage);
  return count;
}

}  // namespace scoresheet
