// Which seeds are still in play. A daily challenge or a fork gives several matches one seed, and
// the secrets of the first to end are then those of the others.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "services/matches/repository.h"

namespace scoresheet {

// What stands for the match's seed in keys, without giving it away.
inline constexpr size_t kSeedKeyBytes = 16;
std::string SeedKey(const MatchRecord& match);
std::string SeedKey(std::string_view seed);

// The rows that list an open match under its seed, or that take a finished one off. There are none
// if the seed is the server's own, or is no secret: whoever played an import has rolled its dice,
// and a challenge hands its seed to every player, so a fork of a run does not hold it either.
std::vector<Row> OpenSeedRows(const MatchRecord& match, const RulesetInfo& rules);

// The same for a challenge, as it opens or closes.
std::vector<Row> ChallengeSeedRows(std::string_view seed, std::string_view challenge, bool open);

// "match "m1"" or "challenge "daily"", from what the next function gives.
std::string SeedHolderText(std::string_view holder);

// The id of an open match that has the seed, or `!` and that of an open challenge, or empty.
absl::StatusOr<std::string> FindOpenMatchWithSeed(Store& store, std::string_view seed_key);

// The same, but only for a challenge.
absl::StatusOr<std::string> FindOpenChallengeWithSeed(const Store& store,
                                                      std::string_view seed_key);

bool IsChallenge(std::string_view holder);

// Whether its moves show how to play an open challenge, by belonging to it or by having its seed.
// A run also waits for any open match with its seed.
bool IsSpoiler(const MatchRecord& match);

// Writes those rows for a store of release 0.1.0, once.
absl::Status ListOpenSeeds(const MatchRepository& repository);

}  // namespace scoresheet
