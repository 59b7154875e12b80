#include "services/telemetry/summaries/partition.h"

#include <list>

#include "absl/strings/escaping.h"
#include "absl/time/time.h"
#include "engine/core/status.h"
#include "services/telemetry/walk_effects.h"

namespace scoresheet {
namespace {

// On the day of the event with this sequence, or with 0 or no time that of the match's storing.
absl::StatusOr<Partition> PartitionAt(const MatchRepository& repository, const MatchRecord& match,
                                      uint32_t sequence, bool swapped) {
  int64_t at_ms = match.header.created_at_ms();
  // An untrusted device must not choose the day whose figures it changes.
  if (sequence > 0 && match.header.challenge().empty()) {
    ASSIGN_OR_RETURN(const Event event, repository.EventAt(match, sequence));
    at_ms = event.at_ms.value_or(at_ms);
  }
  const absl::CivilDay day = absl::ToCivilDay(absl::FromUnixMillis(at_ms), absl::UTCTimeZone());
  return Partition{
      .day = fmt::format("{:04}-{:02}-{:02}", day.year(), day.month(), day.day()),
      .origin = match.header.origin(),
      .version = match.header.version(),
      .profile_id = swapped ? std::string(kSwappedProfileId) : ProfileId(match.header.profile())};
}

}  // namespace

std::string ProfileId(std::string_view canonical_profile) {
  constexpr size_t kIdBytes = 8;
  const Bytes32 hash = Sha256({canonical_profile});
  return absl::BytesToHexString(std::string(AsBytes(hash).substr(0, kIdBytes)));
}

bool BelongsInSummaries(const MatchRecord& match) {
  return !match.summary.voided() && match.header.origin() != v1::ORIGIN_FORKED;
}

bool CountsAsOpen(const MatchRecord& match) {
  return !match.finished() || !match.seed_shared_with.empty();
}

absl::StatusOr<Partition> PartitionOf(const MatchRepository& repository, const MatchRecord& match) {
  return PartitionAt(repository, match, match.events, match.summary.swapped());
}

absl::StatusOr<Partition> CountedPartitionOf(const MatchRepository& repository,
                                             const MatchRecord& match) {
  if (!CountsAsOpen(match)) return PartitionOf(repository, match);
  const bool began_earlier = match.header.origin() == v1::ORIGIN_IMPORTED && match.events > 0;
  return PartitionAt(repository, match, began_earlier ? 1 : 0, /*swapped=*/false);
}

absl::StatusOr<Figures> FiguresOf(const MatchRepository& repository, const MatchRecord& match,
                                  const CountingOptions& counting) {
  ASSIGN_OR_RETURN(std::vector<Figures> figures,
                   FiguresOf(repository, match, std::span(&counting, 1)));
  return std::move(figures[0]);
}

absl::StatusOr<std::vector<Figures>> FiguresOf(const MatchRepository& repository,
                                               const MatchRecord& match,
                                               std::span<const CountingOptions> ways) {
  std::list<MatchFigures> counters;
  const auto begin = [&] {
    counters.clear();
    for (const CountingOptions& way : ways) counters.emplace_back(way);
    return [&](std::span<const Effect> effects, uint32_t, std::optional<Seat> actor) {
      for (MatchFigures& counter : counters) counter.Add(effects, actor);
    };
  };
  ASSIGN_OR_RETURN(const uint32_t actions, WalkEffects(repository, match, begin));
  if (actions == 0 && !ways[0].legacy) return std::vector{Figures{.totals = {.unplayed = 1}}};
  std::vector<Figures> figures;
  figures.reserve(ways.size());
  for (MatchFigures& counter : counters) figures.push_back(counter.Finish(WinnersOf(match)));
  return figures;
}

absl::StatusOr<Contribution> ContributionOf(const MatchRepository& repository,
                                            const MatchRecord& match) {
  Contribution contribution{.game = match.header.game(), .figures = {.totals = {.open = 1}}};
  ASSIGN_OR_RETURN(contribution.partition, CountedPartitionOf(repository, match));
  if (CountsAsOpen(match)) return contribution;
  // Even with no action, because a match whose events are lost looks the same.
  ASSIGN_OR_RETURN(contribution.figures,
                   FiguresOf(repository, match, CountingOptions{.seats = match.header.seats()}));
  return contribution;
}

std::vector<Seat> WinnersOf(const MatchRecord& match) {
  const auto& winners = match.summary.outcome().winners();
  return {winners.begin(), winners.end()};
}

}  // namespace scoresheet
