// Finds live matches in which nobody has acted for a set time.
//
// It adds nothing to an append. The scheduler follows the list of matches, and gives each open one
// a row keyed by when it was last seen to be active. When a row is as old as the idle time, the
// match is ended, or its row moves up to its last activity. The rows hold no deadline, so a new
// idle time applies to old matches too.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "services/matches/write/draft.h"

namespace scoresheet {

// What the rows' keys have before a DeadlineKey. It sorts after every hex digit.
inline constexpr char kActivityPrefix[] = "j";

// Gives rows to some of the matches that have none yet.
absl::Status WatchNewMatches(Store& store);

// The writes that delete the match's row at `key` or move it up. None if the match is idle: no seat
// or referee has sent an event since `cutoff_ms`. A game's timers may run on with nobody there.
absl::StatusOr<std::vector<Row>> MoveActivityRow(const MatchRepository& repository,
                                                 const MatchRecord& match, const std::string& key,
                                                 int64_t cutoff_ms);

// Ends the match as abandoned, unless it has been active since `cutoff_ms`.
absl::Status DraftAbandonment(Draft& draft, const std::string& key, int64_t cutoff_ms);

}  // namespace scoresheet
