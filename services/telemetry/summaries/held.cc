#include "services/telemetry/summaries/held.h"

#include <utility>

#include "engine/core/status.h"
#include "services/matches/open_seeds.h"

namespace scoresheet::summaries {

std::string HeldKey(const std::string& prefix, const MatchRecord& match) {
  return prefix + SeedKey(match) + match.id;
}

absl::StatusOr<std::vector<ReleasedMatch>> FindReleased(Store& store, const std::string& prefix,
                                                        size_t limit) {
  std::vector<ReleasedMatch> released;
  for (std::string from = prefix; released.size() < limit;) {
    ASSIGN_OR_RETURN(const auto first, store.Scan(Table::kSummaries, from, prefix + '\xff', 1));
    if (first.empty()) break;
    const std::string seed_key = first[0].key.substr(prefix.size(), kSeedKeyBytes);
    const std::string begin = prefix + seed_key;
    from = begin + '\xff';
    ASSIGN_OR_RETURN(const std::string open, FindOpenMatchWithSeed(store, seed_key));
    if (!open.empty()) continue;
    ASSIGN_OR_RETURN(auto rows,
                     store.Scan(Table::kSummaries, first[0].key, from, limit - released.size()));
    for (Row& row : rows) released.push_back({row.key.substr(begin.size()), std::move(row)});
  }
  return released;
}

}  // namespace scoresheet::summaries
