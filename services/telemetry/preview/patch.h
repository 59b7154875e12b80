#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/fold.h"
#include "engine/core/registry.h"
#include "scoresheet/v1/telemetry_service.pb.h"

namespace scoresheet {

// A change to one game's profiles, its rules or both, and how it applies to a recorded match.
// Thread-safe. A script that it brings is loaded for it alone, and is known to no registry.
class Patch {
 public:
  // `game` is empty if the request leaves it to the script.
  static absl::StatusOr<Patch> Read(const Registry& registry, std::string game,
                                    const v1::PreviewRequest& request);

  const std::string& game() const { return game_; }

  // Whether the patch is valid when it is applied to the default profile.
  const absl::Status& status_on_defaults() const { return status_on_defaults_; }

  // Turn 0 of a match that was played on these terms.
  absl::StatusOr<Fold> Start(const Terms& recorded, std::vector<Effect>* effects) const;

  // Gives `fold` an event that was recorded under `played_under`.
  absl::Status Apply(const Ruleset& played_under, Event event, Fold& fold,
                     std::vector<Effect>* effects) const;

  // Whether differences in this field of the state do not count.
  bool Ignores(std::string_view path) const;

 private:
  absl::Status ReadRules(const Registry& registry, const v1::PreviewRequest& request);
  const Ruleset* RulesFor(const Ruleset* played_under) const;
  absl::StatusOr<MessagePtr> PatchProfile(const Ruleset& played_under,
                                          std::string_view recorded) const;

  std::string game_;
  v1::Payload profile_;
  std::shared_ptr<const Ruleset> script_;
  const Ruleset* rules_ = nullptr;  // Null if each match keeps its own.
  std::vector<std::string> ignored_;
  absl::Status status_on_defaults_;
};

// `party[2].hp` as `party[].hp`.
std::string WithoutIndexes(std::string_view path);

}  // namespace scoresheet
