#include "services/telemetry/summaries/selection.h"

#include <utility>

#include "absl/time/civil_time.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"
#include "services/matches/search_key.h"

namespace scoresheet {
namespace {

// Days are compared as text, so only the one spelling will do.
bool IsDay(const std::string& text) {
  absl::CivilDay day;
  return absl::ParseCivilTime(text, &day) && text.size() == 10 &&
         text == fmt::format("{:04}-{:02}-{:02}", day.year(), day.month(), day.day());
}

}  // namespace

absl::Status CheckDays(std::string_view field, const std::string& first, const std::string& last) {
  for (const auto& [name, day] : {std::pair("first_day", first), std::pair("last_day", last)}) {
    if (day.empty() || IsDay(day)) continue;
    return Invalid("{}.{}: expected a day such as 2026-03-01, found {}", field, name, Quote(day));
  }
  if (!last.empty() && last < first) return Invalid("{}.last_day: it is before the first", field);
  return absl::OkStatus();
}

absl::Status CheckProfileId(std::string_view field, const std::string& id) {
  const bool hex = id.size() == 16 && id.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (hex || id == kSwappedProfileId) return absl::OkStatus();
  return Invalid("{}.profile_id: expected 16 hex digits or \"swapped\", found {}", field,
                 Quote(id));
}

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

  RETURN_IF_ERROR(CheckDays("scope", scope.first_day(), scope.last_day()));
  if (scope.first_day().empty()) whole.set_first_day("0000-01-01");
  if (scope.last_day().empty()) whole.set_last_day("9999-12-31");

  if (!v1::Metric_IsValid(scope.metric())) return Invalid("scope.metric: there is no such metric");
  if (scope.metric() == v1::METRIC_UNSPECIFIED) whole.set_metric(v1::METRIC_WIN);
  RETURN_IF_ERROR(CheckLimit("scope.where", scope.where_size(), kFieldsPerQuery, "conditions"));
  for (const v1::Condition& condition : scope.where()) {
    if (!v1::Condition::Operator_IsValid(condition.op())) {
      return Invalid("scope.where: there is no such operator");
    }
    ASSIGN_OR_RETURN(selection.tested_.emplace_back(),
                     FieldName::Parse("scope.where", condition.field()));
  }

  if (scope.has_profile()) {
    ASSIGN_OR_RETURN(const MessagePtr profile, WholeProfile(*ruleset, scope.profile()));
    whole.set_profile_id(ProfileId(CanonicalBytes(*profile)));
  }
  if (whole.has_profile_id()) RETURN_IF_ERROR(CheckProfileId("scope", whole.profile_id()));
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
  return rest.ByteSizeLong() > 0 || !tested_.empty() || scope_.metric() != v1::METRIC_WIN;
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
  ASSIGN_OR_RETURN(const SeatSet passing, SeatsWhere(repository, match, SetupUseInFigures(match)));
  if (filter_.player().empty()) return passing;

  ASSIGN_OR_RETURN(const Identities identities, repository.IdentitiesOf(match));
  for (const storage::v1::Identity& identity : identities.entries()) {
    if (identity.has_seat() && SearchKey(identity.value()) == SearchKey(filter_.player()))
      seats |= SeatBit(identity.seat());
  }
  return seats & passing;
}

absl::StatusOr<SeatSet> Selection::SeatsWhere(const MatchRepository& repository,
                                              const MatchRecord& match, SetupUse setup) const {
  MatchFields fields(repository, match, scope_);
  SeatSet seats = AllSeats(match.header.seats());
  for (int i = 0; i < scope_.where_size(); ++i) {
    const FieldName& field = tested_[i];
    if (field.kind() == FieldName::Kind::kSetup && setup == SetupUse::kIgnore) continue;
    for (const Seat seat : SeatsIn(seats)) {
      ASSIGN_OR_RETURN(const std::string value, fields.ValueOf(field, seat));
      if (!Passes(field, value, scope_.where(i))) seats &= ~SeatBit(seat);
    }
  }
  return seats;
}

std::optional<std::vector<Decimal>> Selection::MetricOf(const MatchRecord& match) const {
  std::vector<Decimal> values;
  if (scope_.metric() == v1::METRIC_WIN) return values;
  const v1::Outcome& outcome = match.summary.outcome();
  if (scope_.metric() == v1::METRIC_SCORE) {
    for (const double score : outcome.scores()) values.push_back(Decimal::Nearest(score));
  } else {
    for (const uint32_t rank : outcome.ranks()) values.emplace_back(rank);
  }
  if (values.size() != match.header.seats()) return std::nullopt;
  return values;
}

}  // namespace scoresheet
