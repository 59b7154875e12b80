// Games whose versions only add: what an older version can play, each later one plays alike.

#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/registry.h"
#include "engine/core/ruleset.h"
#include "scoresheet/v1/match.pb.h"

namespace scoresheet {

// A match of such a game need not name its version, even in an import, and gets the oldest that
// will do. So a release changes nothing for those who use none of what it adds.
class AdditiveRuleset : public Ruleset {
 public:
  virtual std::string_view OldestVersionFor(const Message& setup, const Message& profile) const = 0;
};

// The rules for a new match whose spec names no version: the newest, unless they are additive.
absl::StatusOr<const Ruleset*> DefaultRuleset(const Registry& registry, const v1::MatchSpec& spec);

}  // namespace scoresheet
