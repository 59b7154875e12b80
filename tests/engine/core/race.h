#pragma once

#include "engine/core/ruleset.h"
#include "tests/engine/core/samples.pb.h"

namespace scoresheet::test {

// A promise that a ruleset can be made to break.
enum class Fault {
  kNone,
  kSaveOmitsWhatIsShown,
  kSaveOmitsWhatMattersLater,
  kLoadIgnoresTheProfile,
  kFingerprintOmitsState,
  kRefusalChangesState,
  kRefusalChangesUnsavedState,
  kRefusalGivesNoReason,
  kListsAnIllegalAction,
  kListsNoAction,
  kEffectsChangeState,
  kEffectsChangeTheStart,
  kEffectHasNoKind,
  kUnpackGivesAnotherAction,
  kStateIsTooLarge,
  kOverAtTheStart,
  kInfoLacksTheSetup,
};

// A toy for one to four seats. In turn each adds 1 to 3 strides to a total, and rolls a die that
// decides nothing. Whoever brings the total to the goal wins. The goal is 20 and a stride is 1.
class Race : public Ruleset {
 public:
  explicit Race(Fault fault = Fault::kNone);

  const RulesetInfo& info() const override { return info_; }
  std::vector<v1::Problem> Validate(const Message& profile, const Message& setup) const override;
  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t seats, Context& context) const override;
  absl::StatusOr<MessagePtr> Unpack(std::string_view action) const override;

 private:
  Fault fault_;
  RaceProfile defaults_;
  RulesetInfo info_;
};

}  // namespace scoresheet::test
