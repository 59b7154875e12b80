#include "services/telemetry/summaries/selection.h"

#include "absl/time/civil_time.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

// Days are compared as text, so only the one spelling will do.
absl::Status CheckDay(std::string_view field, const std::string& text) {
  absl::CivilDay day;
  if (absl::ParseCivilTime(text, &day) && text.size() == 10 &&
      text == fmt::format("{:04}-{:02}-{:02}", day.year(), day.month(), day.day())) {
    return absl::OkStatus();
  }
  return Invalid("scope.{}: expected a day such as 2026-03-01, found {}", field, Quote(text));
}

absl::Status CheckProfileId(const std::string& id) {
  const bool hex = id.size() == 16 && id.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (hex || id == kSwappedProfileId) return absl::OkStatus();
  return Invalid("scope.profile_id: expected 16 hex digits or \"swapped\", found {}", Quote(id));
}

}  // namespace

absl::StatusOr<Selection> Selection::Read(const MatchRepository& repository,
                                          const v1::MatchFilter& filter,
                                          const v1::StatsScope& scope) {
  if (filter.game().empty()) return Invalid("filter.game: a name is required");
  if (filter.voided()) return Invalid("filter.voided: voided matches are left out of all figures");
  RETURN_IF_ERROR(repository.CheckFilter(filter));
  ASSIGN_OR_RETURN(const Ruleset* ruleset,
                   repository.registry().Find(filter.game(), filter.version()));

  Selection selection;
  selection.filter_ = filter;
  selection.scope_ = scope;
  v1::StatsScope& whole = selection.scope_;
  whole.set_kind(scope.kind().empty() ? effect_kind::kRelic : std::string(ShortName(scope.kind())));
  whole.set_source(std::string(ShortName(scope.source())));
  if (scope.stacks() > kMaxCountedStacks) {
    return Invalid("scope.stacks: summaries count up to {}, not {}", kMaxCountedStacks,
                   scope.stacks());
  }

  if (scope.first_day().empty()) whole.set_first_day("0000-01-01");
  if (scope.last_day().empty()) whole.set_last_day("9999-12-31");
  RETURN_IF_ERROR(CheckDay("first_day", whole.first_day()));
  RETURN_IF_ERROR(CheckDay("last_day", whole.last_day()));
  if (whole.last_day() < whole.first_day())
    return Invalid("scope.last_day: it is before the first");

  if (scope.has_profile()) {
    ASSIGN_OR_RETURN(const MessagePtr profile, WholeProfile(*ruleset, scope.profile()));
    whole.set_profile_id(ProfileId(CanonicalBytes(*profile)));
  }
  if (whole.has_profile_id()) RETURN_IF_ERROR(CheckProfileId(whole.profile_id()));
  return selection;
}

// Clears the fields that summaries support, so that a field added to the filter later is scanned
// for, not ignored.
bool Selection::NeedsScan() const {
  v1::MatchFilter rest = filter_;
  rest.clear_game();
  rest.clear_version();
  rest.clear_origin();
  if (rest.finished()) rest.clear_finished();
  if (!rest.voided()) rest.clear_voided();
  return rest.ByteSizeLong() > 0;
}

bool Selection::Includes(const Partition& partition) const {
  return partition.day >= scope_.first_day() && partition.day <= scope_.last_day() &&
         (filter_.origin() == v1::ORIGIN_UNSPECIFIED || filter_.origin() == partition.origin) &&
         (!scope_.has_bots() || scope_.bots() == partition.bots()) &&
         (filter_.version().empty() || filter_.version() == partition.version) &&
         (!scope_.has_profile_id() || scope_.profile_id() == partition.profile_id);
}

bool Selection::Includes(std::string_view source, uint32_t stacks) const {
  return (scope_.source().empty() || scope_.source() == source) &&
         (scope_.stacks() == kAnyStacks || scope_.stacks() == stacks);
}

absl::StatusOr<SeatSet> Selection::SeatsOf(const MatchRepository& repository,
                                           const MatchRecord& match) const {
  SeatSet seats = 0;
  if (!BelongsInSummaries(match)) return seats;
  ASSIGN_OR_RETURN(const bool passes, repository.Passes(match, filter_));
  if (!passes) return seats;
  ASSIGN_OR_RETURN(const Partition partition, CountedPartitionOf(repository, match));
  if (!Includes(partition)) return seats;
  if (filter_.player().empty()) return AllSeats(limits::kSeats);

  ASSIGN_OR_RETURN(const Identities identities, repository.IdentitiesOf(match));
  for (const storage::v1::Identity& identity : identities.entries()) {
    if (identity.has_seat() && identity.value() == filter_.player())
      seats |= SeatBit(identity.seat());
  }
  return seats;
}

}  // namespace scoresheet
