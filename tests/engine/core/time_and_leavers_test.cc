#include <nlohmann/json.hpp>

#include "engine/core/conformance.h"
#include "engine/core/document.h"
#include "tests/engine/core/race_table.h"
#include "tests/support/potato.h"

namespace scoresheet::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr char kPass[] = R"({"action":{"json":"{}"}})";
constexpr char kTurnTimer[] = R"({"sender":"SERVER","timer":{"name":"turn"}})";

// A match's clock begins with its first event that has a time.
class PotatoTable : public Table {
 public:
  explicit PotatoTable(std::string_view spec = R"({"seats":4})", const Ruleset& rules = Rules())
      : Table(Must(Start(rules, FromJson<v1::MatchSpec>(spec)))) {}

  static const Potato& Rules() {
    static const Potato kRules;
    return kRules;
  }

  absl::Status Say(Seat seat, std::string_view event, Time at_ms = std::nullopt) {
    auto request = FromJson<v1::NewEvent>(event);
    request.set_seat(seat);
    return Send(request, at_ms);
  }

  absl::Status End(Seat seat, std::string_view reason, std::string_view sender = "SEAT") {
    return Say(seat, fmt::format(R"({{"sender":"{}","end":{{"reason":"{}"}}}})", sender, reason));
  }

  int64_t now() const { return Must(ReadDocument(View<v1::Document>()))["now"].get<int64_t>(); }
};

TEST(Timers, OneFiresAtItsTimeAndNoMoveGetsPastIt) {
  PotatoTable table;
  ASSERT_OK(table.Say(0, kPass, 1000));
  EXPECT_REFUSED(table.Say(0, kTurnTimer, 30'999), ILLEGAL_EVENT, "has 1 ms to run");
  EXPECT_REFUSED(table.Say(1, kPass, 31'000), ILLEGAL_EVENT, "a timer came due");
  ASSERT_OK(table.Say(1, kPass, 30'999));
  EXPECT_EQ(table.now(), 29'999);

  ASSERT_OK(table.Say(0, kTurnTimer, 100'000));
  EXPECT_EQ(table.now(), 99'000);  // The rules see how late it is.
  EXPECT_EQ(table.fold().turn(), 3);
  EXPECT_EQ(table.fold().eliminated(), SeatBit(2));
}

TEST(Timers, OnlyTheServerFiresOneAndOnlyInOrder) {
  PotatoTable table;
  ASSERT_OK(table.Act(1, R"({"timer":"fuse","ms":5})"));
  for (const char* name : {"fuse", "none"}) {
    EXPECT_REFUSED(table.Say(0, fmt::format(R"({{"timer":{{"name":"{}"}}}})", name)), NOT_ALLOWED,
                   "only the server");
  }
  EXPECT_REFUSED(table.Say(0, kTurnTimer), ILLEGAL_EVENT, "\"fuse\" is due before");
  ASSERT_OK(table.Say(0, R"({"sender":"SERVER","timer":{"name":"fuse"}})"));
  EXPECT_EQ(table.now(), 5);  // Without times, it is as late as the timer shows.
}

TEST(Timers, DigestsHoldThemInMatchTime) {
  const auto digest = [](int64_t start_ms, int64_t pause_ms) {
    PotatoTable table;
    EXPECT_TRUE(table.Say(0, kPass, start_ms).ok());
    EXPECT_TRUE(table.Say(1, R"({"propose":{}})", start_ms + pause_ms).ok());
    EXPECT_TRUE(table.Say(1, kPass, start_ms + 50).ok());
    return table.fold().digest();
  };
  EXPECT_EQ(digest(0, 1), digest(1'800'000'000'000, 7));
}

TEST(Timers, ASnapshotKeepsTheClockAndWhoIsOut) {
  PotatoTable table;
  ASSERT_OK(table.End(3, "RESIGNED"));
  ASSERT_OK(table.Say(0, kPass, 500));
  const Fold restored = Must(Fold::Restore(table.fold().terms(), table.fold().Snapshot()));
  EXPECT_EQ(restored.digest(), table.fold().digest());
  EXPECT_EQ(restored.clock().DueAt(restored.clock().timers().at(0)), 30'500);
  EXPECT_EQ(restored.eliminated(), SeatBit(3));
}

TEST(Timers, ADroppedOneIsNoTurnButChangesTheDigest) {
  PotatoTable table;
  const uint64_t before = table.fold().digest();
  ASSERT_OK(table.Say(0, R"({"sender":"SERVER","timer":{"name":"turn","dropped":true}})"));
  EXPECT_EQ(table.fold().turn(), 0);
  EXPECT_THAT(table.fold().clock().timers(), IsEmpty());
  EXPECT_NE(table.fold().digest(), before);
}

TEST(Context, AMisuseFailsTheEventAndNamesItsCause) {
  EXPECT_REFUSED(PotatoTable().Act(0, R"({"timer":"t","ms":0})"), SCRIPT_FAULT, "runs for 1 to");
  EXPECT_REFUSED(PotatoTable().Act(0, R"({"retract":1})"), SCRIPT_FAULT, "cannot retract turn 1");
  const Potato old(false, /*api_version=*/1);
  EXPECT_REFUSED(Table::Start(old, v1::MatchSpec()), SCRIPT_FAULT, "api_version 2");
}

TEST(Context, ARetractionIsAnEffectThatNamesItsTurn) {
  PotatoTable table;
  ASSERT_OK(table.Say(0, kPass));
  ASSERT_OK(table.Act(0, R"({"retract":1})"));
  EXPECT_EQ(table.Effects("retracted").at(0).retracts, 1);
}

TEST(Context, ARetractionOutlastsTheCutOfEffectsPastTheirLimit) {
  std::vector<Effect> effects = {{.text = std::string(limits::kEffectBytesPerEvent, 'x')},
                                 {.retracts = 7}};
  CutToLimit(effects, 0);
  ASSERT_EQ(effects.size(), 2);
  EXPECT_EQ(effects[0].retracts, 7);
  EXPECT_EQ(effects[1].kind, "effects_cut");
}

TEST(Leavers, TheOthersPlayOnAndEverySeatGetsAPlace) {
  PotatoTable table;
  ASSERT_OK(table.Say(0, kPass));
  ASSERT_OK(table.End(0, "RESIGNED"));
  EXPECT_EQ(table.log().back().kind, EventKind::kLeave);
  EXPECT_EQ(table.fold().turn(), 2);
  ASSERT_OK(table.End(2, "TIMEOUT", "REFEREE"));
  EXPECT_FALSE(table.fold().finished());
  ASSERT_OK(table.Say(0, kTurnTimer));

  const Outcome& outcome = *table.fold().outcome();
  EXPECT_THAT(outcome.ranks, ElementsAre(4, 2, 3, 1));
  EXPECT_THAT(outcome.winners, ElementsAre(3));
  EXPECT_THAT(outcome.scores, ElementsAre(1.5, 0, 0, 0));
  EXPECT_THAT(table.fold().clock().timers(), IsEmpty());
  EXPECT_EQ(Must(Fold::Restore(table.fold().terms(), table.fold().Snapshot())).outcome(), outcome);
}

TEST(Leavers, AnEliminatedSeatCanDoNothing) {
  PotatoTable table;
  ASSERT_OK(table.End(0, "RESIGNED"));
  for (const char* event : {kPass, R"({"sender":"REFEREE","action":{}})", R"({"propose":{}})",
                            R"({"end":{"reason":"RESIGNED"}})", R"({"end":{"reason":"AGREED"}})"}) {
    EXPECT_REFUSED(table.Say(0, event), ILLEGAL_EVENT, "seat 0 is eliminated");
  }
  EXPECT_TRUE(table.Swap("{}").ok());
}

TEST(Leavers, AnEndingThatNamesNoSeatEndsTheWholeMatch) {
  PotatoTable table;
  EXPECT_REFUSED(table.End(1, "TIMEOUT"), NOT_ALLOWED, "the referee's");
  EXPECT_REFUSED(
      table.Send(FromJson<v1::NewEvent>(R"({"sender":"REFEREE","end":{"reason":"RESIGNED"}})")),
      INVALID_REQUEST, "which seat");
  ASSERT_OK(
      table.Send(FromJson<v1::NewEvent>(R"({"sender":"REFEREE","end":{"reason":"TIMEOUT"}})")));
  EXPECT_EQ(table.fold().outcome()->reason, v1::END_REASON_TIMEOUT);
  EXPECT_EQ(table.fold().eliminated(), 0);
}

TEST(Leavers, TheRulesMayRefuse) {
  PotatoTable table(R"({"setup":{"json":"{\"fixed\":true}"}})");
  EXPECT_REFUSED(table.End(0, "RESIGNED"), ILLEGAL_EVENT, "nobody leaves");
}

TEST(Leavers, WithoutAHandlerOnlyOneOfTheLastTwoMayResign) {
  const Potato rules(/*handles_leavers=*/false);
  PotatoTable table(R"({"seats":3})", rules);
  EXPECT_REFUSED(table.End(1, "RESIGNED"), ILLEGAL_EVENT, "three or more seats");
  ASSERT_OK(table.Say(0, kTurnTimer));
  ASSERT_OK(table.End(1, "RESIGNED"));
  EXPECT_THAT(table.fold().outcome()->winners, ElementsAre(2));
}

TEST(Leavers, NoDrawWaitsForOne) {
  PotatoTable table(R"({"seats":3})");
  ASSERT_OK(table.End(0, "AGREED"));
  ASSERT_OK(table.End(1, "AGREED"));
  ASSERT_OK(table.End(2, "RESIGNED"));
  EXPECT_EQ(table.fold().outcome()->reason, v1::END_REASON_AGREED);
  EXPECT_THAT(table.fold().outcome()->ranks, ElementsAre(1, 1, 3));
  EXPECT_THAT(table.fold().outcome()->winners, IsEmpty());
}

TEST(Leavers, NoSwapWaitsForOneOrOutlastsItsProposer) {
  for (const Seat leaver : {0, 2}) {
    PotatoTable table(R"({"seats":3})");
    ASSERT_OK(table.Say(0, R"({"propose":{}})"));
    ASSERT_OK(table.Say(1, R"({"approve":{"proposal":1}})"));
    ASSERT_OK(table.End(leaver, "RESIGNED"));
    EXPECT_FALSE(table.fold().swaps().open().has_value());
    EXPECT_EQ(table.fold().swaps().pending(), leaver == 2);
  }
}

TEST(Places, TheRefereeMayGiveThemAndTheyAreChecked) {
  const auto declare = [](RaceTable& table, std::string_view fields) {
    return table.Say(
        fmt::format(R"({{"sender":"REFEREE","end":{{"reason":"DECLARED",{}}}}})", fields));
  };
  RaceTable table;
  EXPECT_REFUSED(declare(table, R"("ranks":[1])"), INVALID_REQUEST, "end.ranks: expected one for");
  EXPECT_REFUSED(declare(table, R"("ranks":[0,1])"), INVALID_REQUEST, "not from 1 to 2");
  EXPECT_REFUSED(declare(table, R"("ranks":[2,2])"), INVALID_REQUEST, "no seat is ranked 1");
  EXPECT_REFUSED(declare(table, R"("ranks":[1,2],"winners":[1])"), INVALID_REQUEST, "above it");
  EXPECT_REFUSED(table.Say(R"({"end":{"reason":"RESIGNED","scores":[9,0]}})"), NOT_ALLOWED,
                 "only the referee");
  ASSERT_OK(declare(table, R"("ranks":[2,1],"scores":[0.1,7])"));
  EXPECT_THAT(table.fold().outcome()->winners, ElementsAre(1));
  EXPECT_THAT(table.fold().outcome()->scores, ElementsAre(0.1, 7));

  RaceTable other;
  ASSERT_OK(declare(other, R"("ranks":[2,1],"scores":[0.2,7])"));
  EXPECT_NE(other.log().back().body, table.log().back().body);
  EXPECT_NE(other.fold().digest(), table.fold().digest());
}

TEST(Conformance, FiresTimersAndHasSeatsLeave) {
  int ended = 0;
  const auto count = [&](const Fold& fold) { ended += fold.finished() ? 1 : 0; };
  ASSERT_OK(CheckConformance(PotatoTable::Rules(),
                             {.max_turns = 60, .seats = 4, .on_last_state = count}));
  EXPECT_EQ(ended, 2);  // Nothing else ends this game.
}

}  // namespace
}  // namespace scoresheet::test
