#include "tests/engine/core/race_table.h"

namespace scoresheet::test {
namespace {

constexpr char kLongStride[] = R"({"stride":5})";
constexpr char kServerLapse[] = R"({"sender":"server","lapse":{}})";

absl::Status Approve(RaceTable& table, Seat seat, uint32_t proposal, Time at_ms = std::nullopt) {
  return table.Say(fmt::format(R"({{"seat":{},"approve":{{"proposal":{}}}}})", seat, proposal),
                   at_ms);
}

// The stride in force after seat 0's first action.
int StrideAfterAnAction(RaceTable& table) {
  EXPECT_OK(table.Step(0, 1));
  return table.stride();
}

TEST(ProfileSwaps, ApplyAfterTheNextActionNeverInsideIt) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, kLongStride));
  ASSERT_OK(Approve(table, 1, 1));
  ASSERT_FALSE(table.Step(1, 1).ok());
  EXPECT_FALSE(table.fold().swapped());

  ASSERT_OK(table.Step(0, 1));
  EXPECT_EQ(table.total(), 1);
  EXPECT_EQ(table.Effects().back().kind, "swap_applied");
  EXPECT_TRUE(table.fold().swapped());
  ASSERT_OK(table.Step(1, 1));
  EXPECT_EQ(table.total(), 6);
}

TEST(ProfileSwaps, AnApprovalAtSixtySecondsHolds) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, kLongStride, 5'000));
  ASSERT_OK(Approve(table, 1, 1, 65'000));
  EXPECT_EQ(StrideAfterAnAction(table), 5);
}

TEST(ProfileSwaps, AnyLaterApprovalDoesNot) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, kLongStride, 5'000));
  EXPECT_REFUSED(Approve(table, 1, 1, 65'001), ILLEGAL_EVENT, "proposal 1 has lapsed");
  EXPECT_REFUSED(Approve(table, 1, 1, 66'000), ILLEGAL_EVENT, "within 60 seconds");
  EXPECT_EQ(StrideAfterAnAction(table), 1);
}

TEST(ProfileSwaps, TheDeadlineSurvivesASnapshot) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, kLongStride, 5'000));
  const Fold restored = Must(Fold::Restore(table.fold().terms(), table.fold().Snapshot()));
  EXPECT_EQ(restored.swaps().open().value().deadline_ms(), 65'000);
}

TEST(ProfileSwaps, OnlyTheServerLogsALapseAndOnlyOnceItIsDue) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, kLongStride, 0));
  EXPECT_REFUSED(table.Say(kServerLapse, 60'000), ILLEGAL_EVENT, "can still be answered");
  EXPECT_REFUSED(table.Say(R"({"lapse":{}})", 61'000), NOT_ALLOWED, "only the server");
  ASSERT_OK(table.Say(kServerLapse, 61'000));
  EXPECT_REFUSED(table.Say(kServerLapse, 61'000), ILLEGAL_EVENT, "no proposal is open");
  EXPECT_EQ(StrideAfterAnAction(table), 1);
}

TEST(ProfileSwaps, ANewProposalSupersedesTheOpenOneAndRestartsTheClock) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, kLongStride, 0));
  ASSERT_OK(table.Propose(0, R"({"stride":2})", 50'000));
  EXPECT_REFUSED(Approve(table, 1, 1, 51'000), ILLEGAL_EVENT, "proposal 2 supersedes it");
  EXPECT_REFUSED(Approve(table, 1, 3, 51'000), ILLEGAL_EVENT, "there is no proposal 3");
  ASSERT_OK(Approve(table, 1, 2, 110'000));
  EXPECT_EQ(StrideAfterAnAction(table), 2);
}

TEST(ProfileSwaps, NeitherTheProposerNorTheRefereeMayAnswer) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, kLongStride));
  EXPECT_REFUSED(Approve(table, 0, 1), ILLEGAL_EVENT, "its own proposal");
  EXPECT_REFUSED(table.Say(R"({"seat":1,"sender":"referee","approve":{}})"), NOT_ALLOWED,
                 "only a seat");
  EXPECT_EQ(StrideAfterAnAction(table), 1);
}

TEST(ProfileSwaps, AtThreeSeatsBothOthersMustApprove) {
  RaceTable table(R"({"seats":3})");
  ASSERT_OK(table.Propose(1, kLongStride));
  ASSERT_OK(Approve(table, 0, 1));
  EXPECT_REFUSED(Approve(table, 0, 1), ILLEGAL_EVENT, "seat 0 has already approved");
  EXPECT_EQ(StrideAfterAnAction(table), 1);
  ASSERT_OK(Approve(table, 2, 1));
  ASSERT_OK(table.Step(1, 1));
  EXPECT_EQ(table.stride(), 5);
}

TEST(ProfileSwaps, OneRejectionSettlesIt) {
  RaceTable table(R"({"seats":3})");
  ASSERT_OK(table.Propose(0, kLongStride));
  ASSERT_OK(table.Say(R"({"seat":1,"reject":{}})"));
  EXPECT_REFUSED(Approve(table, 2, 1), ILLEGAL_EVENT, "no longer open");
  EXPECT_EQ(StrideAfterAnAction(table), 1);
}

TEST(ProfileSwaps, ASoloMatchNeedsNoApproval) {
  RaceTable table(R"({"seats":2,"solo":true})");
  ASSERT_OK(table.Propose(1, kLongStride));
  EXPECT_EQ(StrideAfterAnAction(table), 5);
}

TEST(ProfileSwaps, TheRefereeNeedsNoApprovalAndSupersedesTheSeats) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, R"({"stride":2})"));
  ASSERT_OK(table.Swap(kLongStride));
  EXPECT_REFUSED(Approve(table, 1, 1), ILLEGAL_EVENT, "supersedes");
  EXPECT_EQ(StrideAfterAnAction(table), 5);
}

TEST(ProfileSwaps, ByDefaultALonePlayerCannotRewriteTheRules) {
  RaceTable table(R"({"seats":1,"solo":true})");
  EXPECT_REFUSED(table.Propose(0, kLongStride), NOT_ALLOWED, "only the referee");
  EXPECT_OK(table.Swap(kLongStride));
}

TEST(ProfileSwaps, AFixedProfileBindsTheRefereeToo) {
  RaceTable table(R"({"seats":2,"swaps":"nobody"})");
  EXPECT_REFUSED(table.Swap(kLongStride), NOT_ALLOWED, "profile is fixed");
}

TEST(ProfileSwaps, AnInvalidProposalLeavesTheOpenOneStanding) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, kLongStride));
  EXPECT_REFUSED(table.Propose(1, R"({"stride":0})"), INVALID_PROFILE, "stride: 0 is outside");
  EXPECT_OK(Approve(table, 1, 1));
}

TEST(ProfileSwaps, AProposalIsLaidOverTheDefaultsNotTheProfileInForce) {
  RaceTable table(R"({"profile":{"json":"{\"stride\":2}"}})");
  ASSERT_OK(table.Swap(R"({"goal":50})"));
  EXPECT_EQ(StrideAfterAnAction(table), 1);
}

TEST(ProfileSwaps, OneThatTheGameRefusesIsDroppedAndTheActionStands) {
  RaceTable table;
  ASSERT_OK(table.Swap(R"({"goal":2})"));
  ASSERT_OK(table.Step(0, 3));
  EXPECT_EQ(table.Effects("swap_dropped").at(0).Text("reason"), "the race is past that goal");
  EXPECT_EQ(table.total(), 3);
  EXPECT_FALSE(table.fold().swapped());
  EXPECT_FALSE(table.fold().swaps().pending());
}

TEST(ProfileSwaps, TheEndOfTheMatchClosesAnOpenProposal) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, kLongStride));
  ASSERT_OK(table.Say(R"({"end":{"reason":"resigned"}})"));
  EXPECT_FALSE(table.fold().swaps().open().has_value());
}

TEST(ProfileSwaps, EarlierTurnsReplayAsTheyWerePlayed) {
  RaceTable table;
  ASSERT_OK(table.Step(0, 2));
  ASSERT_OK(table.Swap(kLongStride));
  ASSERT_OK(table.Step(1, 2));
  ASSERT_OK(table.Step(0, 2));

  Fold fold = Must(Fold::Start(table.fold().terms()));
  std::vector<int> totals;
  for (const Event& event : table.log()) {
    ASSERT_OK(fold.Replay(event));
    totals.push_back(As<RaceState>(*fold.game().View(Viewer::Auditor()).value()).total());
  }
  EXPECT_THAT(totals, testing::ElementsAre(2, 2, 4, 14));
}

}  // namespace
}  // namespace scoresheet::test
