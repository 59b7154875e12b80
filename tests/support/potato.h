#pragma once

#include "engine/core/ruleset.h"
#include "scoresheet/v1/document.pb.h"

namespace scoresheet::test {

// Hot potato, for two to four seats, in version 2 of the rules API. Seat 0 holds it first, and `{}`
// passes it on and scores 1.5. Whoever leaves, or holds it when the public timer "turn" runs out
// after 30 s, is eliminated. The last seat left is ranked first.
//
// Any seat may also send {"timer":NAME,"ms":N}, which sets a secret timer, and {"retract":TURN}.
// Of those timers "tick" sets itself again, "broken" fails, and "misuse" eliminates seat 99.
// A setup with "fixed" refuses every leave.
class Potato : public Ruleset {
 public:
  explicit Potato(bool handles_leavers = true, uint32_t api_version = 2);

  const RulesetInfo& info() const override { return info_; }
  std::vector<v1::Problem> Validate(const Message& profile, const Message& setup) const override;
  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t seats, Context& context) const override;

 private:
  v1::Document defaults_;
  RulesetInfo info_;
};

}  // namespace scoresheet::test
