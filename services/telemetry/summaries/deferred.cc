#include "services/telemetry/summaries/deferred.h"

#include "engine/core/status.h"

namespace scoresheet::summaries {

Row DeferredMatch::ToRow(const Keys& keys) const {
  return {Table::kSummaries, keys.Deferred() + Encode(game, version) + id, Encode(*this)};
}

absl::StatusOr<std::vector<DeferredMatch>> FindDeferred(const MatchRepository& repository,
                                                        const Checkpoint& checkpoint,
                                                        size_t limit) {
  std::vector<DeferredMatch> found;
  if (checkpoint.unreadable == 0) return found;
  const Keys keys(checkpoint);
  std::string from = keys.Deferred();
  while (found.size() < limit) {
    ASSIGN_OR_RETURN(const std::vector<Row> rows,
                     repository.store().Scan(Table::kSummaries, from, keys.Deferred() + '\xff', 1));
    if (rows.empty()) break;
    ASSIGN_OR_RETURN(DeferredMatch match, DecodeRow<DeferredMatch>(rows[0]));
    const auto rules = repository.registry().Find(match.game, match.version);
    if (ReasonOf(rules.status()) == v1::REASON_UNKNOWN_GAME) {
      from = keys.Deferred() + Encode(match.game, match.version) + '\xff';  // Past all like it.
    } else {
      from = rows[0].key + '\0';
      found.push_back(std::move(match));
    }
  }
  return found;
}

}  // namespace scoresheet::summaries
