#include "services/matches/dispute_counts.h"

#include "engine/core/status.h"

namespace scoresheet {

absl::StatusOr<DisputeCounts> DisputeCounts::Read(const Store& store, std::string_view match) {
  DisputeCounts dispute_counts{.as_read = {Table::kDisputes, std::string("k").append(match)}};
  ASSIGN_OR_RETURN(dispute_counts.as_read.value,
                   store.Get(Table::kDisputes, dispute_counts.as_read.key));
  if (dispute_counts.as_read.value &&
      !dispute_counts.counts.ParseFromString(*dispute_counts.as_read.value)) {
    return Damaged("the count of disputes about match {} does not decode", Quote(match));
  }
  return dispute_counts;
}

void DisputeCounts::AddTo(Transaction& transaction) const {
  transaction.conditions.push_back(as_read);
  transaction.writes.push_back({as_read.table, as_read.key, counts.SerializeAsString()});
}

absl::Status CheckVoidMark(const MatchRepository& repository, std::string_view match, bool marked) {
  ASSIGN_OR_RETURN(const DisputeCounts dispute_counts,
                   DisputeCounts::Read(repository.store(), match));
  if (dispute_counts.voided() == marked) return absl::OkStatus();
  if (marked) return Damaged("the match is marked as voided, but no verdict voided it");
  // The verdict may have come since the mark was read.
  ASSIGN_OR_RETURN(const MatchRecord now, repository.Find(match));
  if (now.summary.voided()) return absl::OkStatus();
  if (dispute_counts.counts.voided_elsewhere()) {
    return Damaged("the match was imported as voided, but its mark is gone");
  }
  return Damaged("the verdict on ticket {} voided the match, but its mark is gone",
                 Quote(dispute_counts.counts.voided_by()));
}

}  // namespace scoresheet
