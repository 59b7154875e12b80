// Which seeds are still in play. A daily challenge or a fork gives several matches one seed, and
// the secrets of the first to end are then those of the others.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/matches/repository.h"

namespace scoresheet {

// The row that lists an open match under its seed, or that deletes a finished one. There is none if
// the seed is the server's own, or is no secret: whoever played an import has rolled its dice.
std::optional<Row> OpenSeedRow(const MatchRecord& match, const RulesetInfo& rules);

// The row that lists an open challenge under its seed.
Row ChallengeSeedRow(std::string_view seed, std::string_view challenge);

// "match "m1"" or "challenge "daily"", from what the next function gives.
std::string SeedHolderText(std::string_view holder);

// The id of an open match that has this one's seed, or `!` and that of an open challenge, or empty.
absl::StatusOr<std::string> FindOpenMatchWithSeed(const Store& store, const MatchRecord& match);

// Writes those rows for a store of release 0.1.0, once.
absl::Status ListOpenSeeds(const MatchRepository& repository);

}  // namespace scoresheet
