#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/core/fold.h"

namespace scoresheet::test {

// One match on a bare fold, played in the JSON of a match file.
class Table {
 public:
  struct Options {
    std::string setup = "{}";
    std::string profile = "{}";
    std::string seed = "test";
  };

  static absl::StatusOr<Table> Start(const Ruleset& ruleset, const Options& options);
  static absl::StatusOr<Table> Start(const Ruleset& ruleset, const v1::MatchSpec& spec);

  absl::Status Act(Seat seat, std::string_view action_json);

  // The referee swaps the profile, which applies after the next action.
  absl::Status Swap(std::string_view profile_json);

  absl::Status Send(const v1::NewEvent& request, Time at_ms = std::nullopt);

  template <typename State>
  State View(Viewer viewer = Viewer::Auditor()) const {
    return As<State>(*fold_.game().View(viewer).value());
  }

  // The effects of the last event accepted, or of the start. An empty filter passes all.
  std::vector<Effect> Effects(std::string_view kind = "", std::string_view source = "") const;

  const Fold& fold() const { return fold_; }
  const std::vector<Event>& log() const { return log_; }

 private:
  Table(Fold fold, std::vector<Effect> effects)
      : fold_(std::move(fold)), effects_(std::move(effects)) {}

  Fold fold_;
  std::vector<Effect> effects_;
  std::vector<Event> log_;
};

}  // namespace scoresheet::test
