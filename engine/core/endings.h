#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/event.h"
#include "engine/core/ruleset.h"
#include "scoresheet/v1/match.pb.h"

namespace scoresheet {

struct Outcome {
  v1::EndReason reason = v1::END_REASON_UNSPECIFIED;
  std::vector<Seat> winners;
  std::string detail;
  std::vector<uint32_t> ranks;
  std::vector<double> scores;

  bool placed() const { return !ranks.empty() || !scores.empty(); }
  v1::Outcome ToProto() const;
  bool operator==(const Outcome&) const = default;

  // Without the places, which digests and snapshots hold only where there are any.
  static void Fields(auto& self, auto& visit) { visit(self.reason, self.winners, self.detail); }
};

// Checks a result's ranks and scores, and fills in its winners. An error starts with the field.
absl::StatusOr<Outcome> ReadResult(v1::EndReason reason, GameResult result, uint32_t seats);

// Sets the kind and the body of the event for an ending: it is checked, with its winners sorted and
// filled in, or else left to rules that handle leavers. The event has its seat and sender.
absl::Status ResolveEnding(const v1::NewEvent& request, const RulesetInfo& rules, uint32_t seats,
                           SeatSet in_play, Event& event);

// Takes an ending event. The outcome is empty for a draw offer that others have yet to match;
// `agreed` holds the seats whose offers stand. A refusal changes nothing.
absl::StatusOr<std::optional<Outcome>> ApplyEnding(const Event& event, SeatSet in_play,
                                                   SeatSet& agreed);

// Why a seat left, if the event's sender may say so.
absl::StatusOr<v1::EndReason> ReadLeave(const Event& event);

}  // namespace scoresheet
