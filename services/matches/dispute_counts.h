// One row for each match that was ever disputed or voided. Every opening and verdict rewrites it on
// the condition that it has not changed, so a match is voided once, however many servers try.

#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "scoresheet/storage/v1/dispute.pb.h"
#include "services/matches/repository.h"

namespace scoresheet {

struct DisputeCounts {
  static absl::StatusOr<DisputeCounts> Read(const Store& store, std::string_view match);

  // Whether a dispute about the match awaits its verdict. A transaction that relies on the answer,
  // such as one that removes the match, takes `as_read` as a condition.
  bool under_dispute() const { return counts.open() > 0; }
  bool voided() const { return !counts.voided_by().empty() || counts.voided_elsewhere(); }

  void AddTo(Transaction& transaction) const;

  Row as_read{Table::kDisputes};
  storage::v1::DisputeCounts counts;
};

// Fails as DAMAGED unless the match is marked as voided exactly if a verdict voided it.
absl::Status CheckVoidMark(const MatchRepository& repository, std::string_view match, bool marked);

}  // namespace scoresheet
