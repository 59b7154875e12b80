// Filling in and checking profiles.

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/message.h"
#include "engine/core/ruleset.h"

namespace scoresheet {

// The game's default profile with `patch` merged in. It may still have errors.
absl::StatusOr<MessagePtr> WholeProfile(const Ruleset& ruleset, const v1::Payload& patch);

// Fails, listing the errors, unless `profile` may be played with this setup.
absl::Status CheckProfile(const Ruleset& ruleset, const Message& profile, const Message& setup);

// Collects what `Ruleset::Validate` returns.
class ProblemList {
 public:
  // Fixes one problem in a copy of the profile.
  using Mend = std::function<void(Message& profile)>;

  explicit ProblemList(const Message& profile) : profile_(profile) {}

  void Add(v1::Severity severity, const std::vector<std::string>& paths, std::string_view message,
           std::string_view fix = "", const Mend& mend = nullptr);

  // An error, whose fix clamps it, if the integer at `path` is outside [low, high]. A path is field
  // names and list indexes: "safeguard_prism.shield_percent", "per_type[2].hp_bonus".
  void CheckRange(std::string_view path, int64_t low, int64_t high);

  std::vector<v1::Problem> Take() { return std::move(problems_); }

 private:
  const Message& profile_;
  std::vector<v1::Problem> problems_;
  size_t fix_bytes_ = 0;
};

}  // namespace scoresheet
