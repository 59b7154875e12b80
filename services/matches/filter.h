// The parts of a MatchFilter that need nothing from the store but the match's record.

#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "scoresheet/storage/v1/match.pb.h"

namespace scoresheet {

// Refuses an `optional` string that is set but empty, since a variable that was never set must not
// drop a filter. `path` leads to the message, as in "filter.".
absl::Status CheckNoneIsEmpty(const google::protobuf::Message& filter, std::string_view path = "");

// Fails if the filter is malformed, or contradicts itself.
absl::Status CheckFilterFields(const v1::MatchFilter& filter);

// Whether a match passes all but the filter's `player` and `labels`.
bool PassFilter(const storage::v1::MatchHeader& header, const storage::v1::MatchSummary& summary,
                const v1::MatchFilter& filter);

// Whether any time from `first_ms` to `last_ms` passes `since` and `until`.
bool MeetsTimes(const v1::MatchFilter& filter, int64_t first_ms, int64_t last_ms);

// Whether it asks about a match's ending, so that a match can come to pass it, or cease to.
bool AsksAboutEnding(const v1::MatchFilter& filter);

}  // namespace scoresheet
