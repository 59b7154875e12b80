#include "tools/golden/golden.h"

#include "engine/games/relics/relics.h"
#include "tests/support/testing.h"

namespace scoresheet::golden {
namespace {

using testing::HasSubstr;

constexpr char kOpening[] =
    R"({"game":"relics","version":"1","seed":"s","setup":{"party":[{"id":"ada","max_hp":9,)"
    R"("atk":4}],"battles":[{"foes":[{"id":"imp","max_hp":6,"atk":2}]}]}})"
    "\n";

class GoldenTest : public testing::Test {
 protected:
  GoldenTest() {
    relics::Register(games_);
    golden_ = test::Must(WritePlan("bots 99\n"));
  }

  const Registry& games() const { return games_; }
  const std::string& golden() const { return golden_; }

  absl::StatusOr<std::string> WritePlan(const std::string& events) const {
    return Write(games_, kOpening + events);
  }

  // Checks the golden with the first `from` in it changed to `to`.
  absl::StatusOr<Coverage> CheckEdited(const std::string& from, const std::string& to) const {
    return Check(games_, std::string(golden_).replace(golden_.find(from), from.size(), to));
  }

 private:
  Registry games_;
  std::string golden_;
};

TEST_F(GoldenTest, WhatIsWrittenIsReadableAndPasses) {
  EXPECT_THAT(golden(), HasSubstr("# Battle turn 1: ada attacks imp.\n"
                                  R"({"seat":0,"action":{"step":{"target":"imp"}}})"
                                  "\n  turn 2 digest "));
  EXPECT_THAT(golden(), HasSubstr(" stored 02696d70\n"));
  EXPECT_THAT(golden(), HasSubstr("  fell ada -> imp 0 [all]\n"));
  const Coverage coverage = test::Must(Check(games(), golden()));
  EXPECT_EQ(coverage.events, 4);
  EXPECT_FALSE(coverage.swapped);
}

TEST_F(GoldenTest, CommentsAreNotCompared) {
  EXPECT_OK(CheckEdited("# Battle turn 1: ada attacks imp.", "# Other words,\n\n# on two lines."));
}

TEST_F(GoldenTest, EventsThatNoBotWouldChooseArePlayedFromTheFile) {
  const std::string golden = test::Must(WritePlan(
      R"({"sender":"REFEREE","propose":{"profile":{"crit_multiplier":3}}}
         {"action":{"start_battle":{}}}
         {"end":{"reason":"RESIGNED"}})"));
  EXPECT_TRUE(test::Must(Check(games(), golden)).swapped);
}

TEST_F(GoldenTest, AnyOtherDifferenceFailsAndNamesItsLine) {
  EXPECT_REFUSED(CheckEdited(R"("seed":"s")", R"("seed":"t")"), DAMAGED, "line 2: ");
  EXPECT_REFUSED(CheckEdited("turn 3 digest ", "turn 3 digest 0"), DAMAGED, "give `turn 3 digest");
  EXPECT_REFUSED(CheckEdited("stored 01", "stored 04"), DAMAGED, "stored 01`");
  EXPECT_REFUSED(CheckEdited("hp_lost=4", "hp_lost=5"), DAMAGED, "hp_lost=5");
  EXPECT_REFUSED(CheckEdited("[all]", "[auditors]"), DAMAGED, "[auditors]");
  EXPECT_REFUSED(CheckEdited("fell ada", "# fell ada"), DAMAGED, "give `fell ada");
  EXPECT_REFUSED(CheckEdited("[all]\n", "[all]\nheal\n"), DAMAGED,
                 "`heal`, which the rules do not");
  EXPECT_REFUSED(CheckEdited("winners [0]", "winners []"), DAMAGED, "winners [0]");
  EXPECT_REFUSED(CheckEdited(R"("target":"imp")", R"("target":"elf")"), ILLEGAL_EVENT, "line ");
}

TEST_F(GoldenTest, AGoldenThatIsCutShortOrRunsOnFails) {
  EXPECT_REFUSED(Check(games(), golden().substr(0, golden().find("# Battle turn 2"))), DAMAGED,
                 "stops before `end after 2 events");
  EXPECT_REFUSED(Check(games(), golden() + "more\n"), DAMAGED, "goes on after its end");
  EXPECT_REFUSED(Check(games(), "# Nothing.\n"), INVALID_REQUEST, "at least one event");
}

TEST_F(GoldenTest, MistakesInAPlanAreRefused) {
  EXPECT_REFUSED(WritePlan("bots\n"), INVALID_REQUEST, "line 2: expected JSON, `bots N`");
  EXPECT_REFUSED(WritePlan("bots 0\n"), INVALID_REQUEST, "at least one event");
  EXPECT_REFUSED(WritePlan(R"({"action":{"step":{}}})"), ILLEGAL_EVENT, "line 2: no battle");
  EXPECT_REFUSED(Write(games(), R"({"game":"relics","seed":"s"})"), INVALID_REQUEST, "its version");
}

}  // namespace
}  // namespace scoresheet::golden
