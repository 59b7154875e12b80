// Every game leans on the conformance check, so each promise is broken here to see it fail.

#include "engine/core/conformance.h"

#include "tests/engine/core/race.h"
#include "tests/support/testing.h"

namespace scoresheet::test {
namespace {

using testing::HasSubstr;

std::string Verdict(Fault fault) {
  const absl::Status status = CheckConformance(Race(fault), {.swaps = {R"({"stride":2})"}});
  return status.ok() ? "passed" : std::string{status.message()};
}

TEST(ConformanceCheck, PassesASoundRuleset) { EXPECT_EQ(Verdict(Fault::kNone), "passed"); }

TEST(ConformanceCheck, NamesEachBrokenPromise) {
  const std::pair<Fault, std::string_view> cases[] = {
      {Fault::kSaveOmitsWhatIsShown, "a restored state differs"},
      {Fault::kSaveOmitsWhatMattersLater, "after a restore"},
      {Fault::kLoadIgnoresTheProfile, "after a restore"},
      {Fault::kFingerprintOmitsState, "the digest misses"},
      {Fault::kRefusalChangesState, "a refusal changed the state"},
      {Fault::kRefusalChangesUnsavedState, "after refusals"},
      {Fault::kRefusalGivesNoReason, "a refusal gives no reason"},
      {Fault::kListsNoAction, "no seat can act"},
      {Fault::kEffectsChangeState, "with effects off"},
      {Fault::kEffectsChangeTheStart, "effects change the first digest"},
      {Fault::kEffectHasNoKind, "an effect has no kind"},
      {Fault::kUnpackGivesAnotherAction, "it resolves to other bytes"},
      {Fault::kStateIsTooLarge, "a state may have at most 1048576 bytes"},
      {Fault::kOverAtTheStart, "nothing was checked"},
      {Fault::kInfoLacksTheSetup, "race: RulesetInfo::setup is not set"},
  };
  for (const auto& [fault, promise] : cases) {
    EXPECT_THAT(Verdict(fault), HasSubstr(std::string(promise))) << static_cast<int>(fault);
  }
}

TEST(ConformanceCheck, NamesTheSeedTheTurnAndAListedActionThatIsRefused) {
  EXPECT_EQ(
      Verdict(Fault::kListsAnIllegalAction),
      R"(seed "conformance 0", turn 0: seat 0's legal action {"steps":4}: take 1 to 3 steps)");
}

}  // namespace
}  // namespace scoresheet::test
