#include "services/summaries/slice.h"

#include "absl/strings/escaping.h"
#include "absl/time/time.h"
#include "engine/core/status.h"
#include "services/telemetry/walk.h"

namespace scoresheet {

std::string ProfileId(std::string_view canonical_profile) {
  constexpr size_t kIdBytes = 8;
  const Bytes32 hash = Sha256({canonical_profile});
  return absl::BytesToHexString(std::string(AsBytes(hash).substr(0, kIdBytes)));
}

bool BelongsInSummaries(const MatchRecord& match) {
  return match.finished() && !match.summary.voided() && match.header.origin() != v1::ORIGIN_FORKED;
}

absl::StatusOr<Slice> SliceOf(const Archive& archive, const MatchRecord& match) {
  int64_t ended_ms = match.header.created_at_ms();
  if (match.events > 0) {
    ASSIGN_OR_RETURN(const Event last, archive.EventAt(match, match.events));
    ended_ms = last.at_ms.value_or(ended_ms);
  }
  const absl::CivilDay day = absl::ToCivilDay(absl::FromUnixMillis(ended_ms), absl::UTCTimeZone());
  return Slice{.day = fmt::format("{:04}-{:02}-{:02}", day.year(), day.month(), day.day()),
               .origin = match.header.origin(),
               .version = match.header.version(),
               .profile_id = match.summary.swapped() ? std::string(kSwappedProfileId)
                                                     : ProfileId(match.header.profile())};
}

absl::StatusOr<Figures> FiguresOf(const Archive& archive, const MatchRecord& match) {
  MatchFigures figures(match.header.seats());
  RETURN_IF_ERROR(WalkEffects(
      archive, match, [&](std::span<const Effect> effects, uint32_t) { figures.Add(effects); }));
  return figures.Finish(WinnersOf(match));
}

std::vector<Seat> WinnersOf(const MatchRecord& match) {
  const auto& winners = match.summary.outcome().winners();
  return {winners.begin(), winners.end()};
}

bool IsUnreadable(const absl::Status& status) {
  const v1::Reason reason = ReasonOf(status);
  return reason == v1::REASON_DAMAGED || reason == v1::REASON_UNKNOWN_GAME ||
         reason == v1::REASON_SCRIPT_FAULT;
}

}  // namespace scoresheet
