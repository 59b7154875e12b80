// What one stored match adds to the summaries, and where.

#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "services/matches/archive.h"
#include "services/telemetry/figures.h"

namespace scoresheet {

// The matches of one game that are counted together.
struct Slice {
  std::string day;  // YYYY-MM-DD. It comes first, so that a range of days is a range of keys.
  v1::Origin origin = v1::ORIGIN_UNSPECIFIED;
  std::string version;
  std::string profile_id;

  auto operator<=>(const Slice&) const = default;
  static void Fields(auto& self, auto& visit) {
    visit(self.day, self.origin, self.version, self.profile_id);
  }
};

// The id under which matches whose profile changed are kept: they speak for no one profile.
inline constexpr std::string_view kSwappedProfileId = "swapped";

std::string ProfileId(std::string_view canonical_profile);

// Whether summaries count it: it has ended, and is neither a fork nor void.
bool BelongsInSummaries(const MatchRecord& match);

absl::StatusOr<Slice> SliceOf(const Archive& archive, const MatchRecord& match);
absl::StatusOr<Figures> FiguresOf(const Archive& archive, const MatchRecord& match);
std::vector<Seat> WinnersOf(const MatchRecord& match);

// Whether the failure is the match's own, so that to try again would not help.
bool IsUnreadable(const absl::Status& status);

}  // namespace scoresheet
