// Matches that were read from the feed by a server which lacks their rules, as in a rolling
// upgrade. The feed moves on, and a row keeps each for a server that has them. Until then it counts
// as unreadable.

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/telemetry/summaries/rows.h"

namespace scoresheet::summaries {

struct DeferredMatch {
  std::string game;
  std::string version;
  std::string id;

  Row ToRow(const Keys& keys) const;
  static void Fields(auto& self, auto& visit) { visit(self.game, self.version, self.id); }
};

// Up to `limit` of those whose rules this server has.
absl::StatusOr<std::vector<DeferredMatch>> FindDeferred(const MatchRepository& repository,
                                                        const Checkpoint& checkpoint, size_t limit);

}  // namespace scoresheet::summaries
