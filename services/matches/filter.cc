#include "services/matches/filter.h"

#include <algorithm>
#include <vector>

#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"

namespace scoresheet {
namespace {

using google::protobuf::Timestamp;

absl::Status CheckFilterTime(std::string_view field, const Timestamp& time) {
  using google::protobuf::util::TimeUtil;
  const bool valid = time.seconds() >= TimeUtil::kTimestampMinSeconds &&
                     time.seconds() <= TimeUtil::kTimestampMaxSeconds && time.nanos() >= 0 &&
                     time.nanos() <= 999'999'999;
  return valid ? absl::OkStatus() : Invalid("filter.{}: the time is out of range", field);
}

// The first whole millisecond that is not before `time`.
int64_t MillisecondFrom(const Timestamp& time) {
  return time.seconds() * 1000 + (time.nanos() + 999'999) / 1'000'000;
}

bool PassOutcome(const v1::Outcome& outcome, bool finished, const v1::MatchFilter& filter) {
  return (filter.end_reason() == v1::END_REASON_UNSPECIFIED ||
          filter.end_reason() == outcome.reason()) &&
         (!filter.has_winner() || std::ranges::count(outcome.winners(), filter.winner()) > 0) &&
         (!filter.no_winner() || (finished && outcome.winners().empty()));
}

}  // namespace

absl::Status CheckNoneIsEmpty(const google::protobuf::Message& filter, std::string_view path) {
  std::vector<const google::protobuf::FieldDescriptor*> set;
  filter.GetReflection()->ListFields(filter, &set);
  for (const auto* field : set) {
    if (field->has_optional_keyword() &&
        field->type() == google::protobuf::FieldDescriptor::TYPE_STRING &&
        filter.GetReflection()->GetString(filter, field).empty()) {
      return Invalid("{}{}: it is empty; for all, leave it out", path, field->name());
    }
  }
  return absl::OkStatus();
}

absl::Status CheckFilterFields(const v1::MatchFilter& filter) {
  RETURN_IF_ERROR(CheckNoneIsEmpty(filter, "filter."));
  if (!filter.version().empty() && filter.game().empty()) {
    return Invalid("filter.version: it needs a game");
  }
  if (filter.has_winner() && filter.no_winner()) {
    return Invalid("filter: give either winner or no_winner");
  }
  RETURN_IF_ERROR(CheckFilterTime("since", filter.since()));
  RETURN_IF_ERROR(CheckFilterTime("until", filter.until()));
  if (filter.has_since() && filter.has_until() && filter.until() < filter.since()) {
    return Invalid("filter.until: it is before since");
  }
  return absl::OkStatus();
}

bool PassFilter(const storage::v1::MatchHeader& header, const storage::v1::MatchSummary& summary,
                const v1::MatchFilter& filter) {
  return (filter.game().empty() || filter.game() == header.game()) &&
         (filter.version().empty() || filter.version() == header.version()) &&
         (filter.origin() == v1::ORIGIN_UNSPECIFIED || filter.origin() == header.origin()) &&
         (!filter.has_finished() || filter.finished() == summary.has_outcome()) &&
         (!filter.has_voided() || filter.voided() == summary.voided()) &&
         MeetsTimes(filter, header.created_at_ms(), header.created_at_ms()) &&
         PassOutcome(summary.outcome(), summary.has_outcome(), filter);
}

bool MeetsTimes(const v1::MatchFilter& filter, int64_t first_ms, int64_t last_ms) {
  return (!filter.has_since() || last_ms >= MillisecondFrom(filter.since())) &&
         (!filter.has_until() || first_ms < MillisecondFrom(filter.until()));
}

bool AsksAboutEnding(const v1::MatchFilter& filter) {
  return filter.has_finished() || filter.has_voided() || filter.has_winner() ||
         filter.no_winner() || filter.end_reason() != v1::END_REASON_UNSPECIFIED;
}

}  // namespace scoresheet
