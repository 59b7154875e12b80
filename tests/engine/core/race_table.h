#pragma once

#include <string>
#include <string_view>

#include "engine/core/payload.h"
#include "tests/engine/core/race.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

namespace scoresheet::test {

// A message from its JSON.
template <typename T>
T FromJson(std::string_view json) {
  return As<T>(*Must(ReadPayload(JsonPayload(json), T(), "json", json.size())));
}

// One race, driven by the JSON of the API's MatchSpec and NewEvent.
class RaceTable : public Table {
 public:
  explicit RaceTable(std::string_view spec = R"({"seats":2,"seed":"test"})")
      : Table(Must(Start(Rules(), FromJson<v1::MatchSpec>(spec)))) {}

  static const Race& Rules() {
    static const Race kRules;
    return kRules;
  }

  absl::Status Step(Seat seat, int steps) {
    return Act(seat, fmt::format(R"({{"steps":{}}})", steps));
  }

  absl::Status Say(std::string_view event, Time at_ms = std::nullopt) {
    return Send(FromJson<v1::NewEvent>(event), at_ms);
  }

  absl::Status Propose(Seat seat, std::string_view profile, Time at_ms = std::nullopt) {
    v1::NewEvent request;
    request.set_seat(seat);
    *request.mutable_propose()->mutable_profile() = JsonPayload(profile);
    return Send(request, at_ms);
  }

  int total() const { return View<RaceState>().total(); }
  int stride() const { return As<RaceProfile>(fold().profile()).stride(); }
};

}  // namespace scoresheet::test
