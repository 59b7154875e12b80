#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/event.h"
#include "scoresheet/v1/match.pb.h"

namespace scoresheet {

struct Outcome {
  v1::EndReason reason = v1::END_REASON_UNSPECIFIED;
  std::vector<Seat> winners;
  std::string detail;

  v1::Outcome ToProto() const;
  bool operator==(const Outcome&) const = default;

  static void Fields(auto& self, auto& visit) { visit(self.reason, self.winners, self.detail); }
};

// The body of the event for `ending`: checked, with its winners sorted and filled in.
absl::StatusOr<std::string> ResolveEnding(const v1::Ending& ending, Seat seat, uint32_t seats);

// The same for a whole request, which may name the seat that timed out or left.
absl::StatusOr<std::string> ResolveEnding(const v1::NewEvent& request, uint32_t seats);

// Takes an ending event. The outcome is empty for a draw offer that others have yet to match;
// `agreed` holds the seats whose offers stand. A refusal changes nothing.
absl::StatusOr<std::optional<Outcome>> ApplyEnding(const Event& event, uint32_t seats,
                                                   SeatSet& agreed);

}  // namespace scoresheet
