// Which matches are open to a player whose token names a challenge.

#pragma once

#include "absl/status/status.h"
#include "services/base/caller.h"
#include "services/matches/repository.h"

namespace scoresheet {

absl::Status CheckOwnRun(const MatchRepository& repository, const Caller& caller,
                         const MatchRecord& match);

// Their own runs and, once it has closed and its seed is out of play, those of the others.
absl::Status CheckMayReadRun(const MatchRepository& repository, const Caller& caller,
                             const MatchRecord& match);

}  // namespace scoresheet
