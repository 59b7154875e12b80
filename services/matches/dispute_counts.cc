#include "services/matches/dispute_counts.h"

#include "engine/core/status.h"
#include "services/log/import.h"

namespace scoresheet {

absl::StatusOr<Docket> Docket::Read(const Store& store, std::string_view match) {
  Docket docket{.as_read = {Table::kDisputes, std::string("k").append(match)}};
  ASSIGN_OR_RETURN(docket.as_read.value, store.Get(Table::kDisputes, docket.as_read.key));
  if (docket.as_read.value && !docket.counts.ParseFromString(*docket.as_read.value)) {
    return Damaged("the count of disputes about match {} does not decode", Quote(match));
  }
  return docket;
}

void Docket::AddTo(Transaction& transaction) const {
  transaction.conditions.push_back(as_read);
  transaction.writes.push_back({as_read.table, as_read.key, counts.SerializeAsString()});
}

absl::Status DraftImportedVoid(Draft& draft) {
  const MatchRecord& match = draft.match()->record;
  if (match.summary.voided()) return absl::OkStatus();
  if (!match.finished()) return Invalid("voided: the match has not ended");
  RETURN_IF_ERROR(CheckImportMayChange(match));
  ASSIGN_OR_RETURN(Docket docket, Docket::Read(draft.archive().store(), match.id));
  docket.counts.set_voided_elsewhere(true);
  draft.Require(docket.as_read);
  draft.Write({docket.as_read.table, docket.as_read.key, docket.counts.SerializeAsString()});
  draft.MarkVoided();
  return absl::OkStatus();
}

absl::Status CheckVoidMark(const Archive& archive, std::string_view match, bool marked) {
  ASSIGN_OR_RETURN(const Docket docket, Docket::Read(archive.store(), match));
  if (docket.voided() == marked) return absl::OkStatus();
  if (marked) return Damaged("the match is marked as voided, but no verdict voided it");
  // The verdict may have come since the mark was read.
  ASSIGN_OR_RETURN(const MatchRecord now, archive.Find(match));
  if (now.summary.voided()) return absl::OkStatus();
  if (docket.counts.voided_elsewhere()) {
    return Damaged("the match was imported as voided, but its mark is gone");
  }
  return Damaged("the verdict on ticket {} voided the match, but its mark is gone",
                 Quote(docket.counts.voided_by()));
}

}  // namespace scoresheet
