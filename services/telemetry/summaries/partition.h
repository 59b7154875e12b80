// What one stored match adds to the summaries, and where.

#pragma once

#include <compare>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "services/matches/repository.h"
#include "services/matches/unreadable.h"
#include "services/telemetry/figures.h"

namespace scoresheet {

// The matches of one game that are counted together.
struct Partition {
  std::string day;  // YYYY-MM-DD. It comes first, so that a range of days is a range of keys.
  v1::Origin origin = v1::ORIGIN_UNSPECIFIED;
  std::string version;
  std::string profile_id;

  bool bots() const { return origin == v1::ORIGIN_SIMULATED; }

  auto operator<=>(const Partition&) const = default;
  static void Fields(auto& self, auto& visit) {
    visit(self.day, self.origin, self.version, self.profile_id);
  }
};

// What a match adds to the sums of its game and partition.
struct Contribution {
  std::string game;
  Partition partition;
  Figures figures;
};

// The id under which matches whose profile changed are kept: they represent no single profile.
inline constexpr std::string_view kSwappedProfileId = "swapped";

std::string ProfileId(std::string_view canonical_profile);

// Whether summaries count it at all: it is neither a fork nor void.
bool BelongsInSummaries(const MatchRecord& match);

// Whether figures leave it out for now: it is open, or an open match has its seed. Only a record
// from `MatchRepository::Find` or `MatchRepository::Read` knows the latter.
bool CountsAsOpen(const MatchRecord& match);

// By its last event.
absl::StatusOr<Partition> PartitionOf(const MatchRepository& repository, const MatchRecord& match);

// Where the summaries count it. An open match's partition is that of its start, which play leaves
// as it is.
absl::StatusOr<Partition> CountedPartitionOf(const MatchRepository& repository,
                                             const MatchRecord& match);

// Folds a match that has ended. One with no action, whatever its timers did, is only `unplayed`.
absl::StatusOr<Figures> FiguresOf(const MatchRepository& repository, const MatchRecord& match,
                                  const CountingOptions& counting);

// The same in one or more ways, with one fold. If it is `unplayed`, there is only one result.
absl::StatusOr<std::vector<Figures>> FiguresOf(const MatchRepository& repository,
                                               const MatchRecord& match,
                                               std::span<const CountingOptions> ways);

// An open match adds only to the count of such matches.
absl::StatusOr<Contribution> ContributionOf(const MatchRepository& repository,
                                            const MatchRecord& match);

std::vector<Seat> WinnersOf(const MatchRecord& match);

}  // namespace scoresheet
