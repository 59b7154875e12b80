#include "engine/core/fold.h"

#include "engine/core/registry.h"
#include "tests/engine/core/race_table.h"

namespace scoresheet::test {
namespace {

absl::StatusOr<Terms> RaceTerms(std::string_view spec) {
  return ReadTerms(RaceTable::Rules(), FromJson<v1::MatchSpec>(spec), Sha256({"drawn"}));
}

TEST(MatchTerms, TheSeedIsHashedTextOrRawBytesOrDrawn) {
  EXPECT_EQ(Must(RaceTerms(R"({"seed":"text"})")).seed, Sha256({"text"}));
  EXPECT_REFUSED(RaceTerms(R"({"seed":""})"), INVALID_REQUEST, "seed: it is empty");
  EXPECT_EQ(Must(RaceTerms(R"({"raw_seed":")" + std::string(43, 'A') + "\"}")).seed, Bytes32{});
  EXPECT_EQ(Must(RaceTerms("{}")).seed, Sha256({"drawn"}));
  EXPECT_REFUSED(RaceTerms(R"({"raw_seed":"AAAA"})"), INVALID_REQUEST, "32 bytes, found 3");
}

TEST(MatchTerms, SeatsMustSuitTheGameAndThePlayers) {
  EXPECT_EQ(Must(RaceTerms(R"({"players":["a","b","c"]})")).seats, 3);
  EXPECT_REFUSED(RaceTerms(R"({"seats":5})"), INVALID_REQUEST, "played by 1 to 4, not 5");
  EXPECT_REFUSED(RaceTerms(R"({"seats":65})"), LIMIT_EXCEEDED, "at most 64 seats");
  EXPECT_REFUSED(RaceTerms(R"({"seats":1,"players":["a","b"]})"), INVALID_REQUEST, "do not fit");
}

TEST(MatchTerms, TheProfileIsMadeWholeAndChecked) {
  EXPECT_EQ(Must(RaceTerms(R"({"profile":{"json":"{\"stride\":2}"}})")).profile,
            "\x08\x14\x10\x02");
  EXPECT_REFUSED(RaceTerms(R"({"profile":{"json":"{\"goal\":0,\"stride\":11}"}})"), INVALID_PROFILE,
                 "goal: 0 is outside the range 1 to 1000; stride: 11 is outside");
}

TEST(MatchTerms, ANumberOutOfRangeComesWithAFixThatClampsIt) {
  const auto problems =
      RaceTable::Rules().Validate(FromJson<RaceProfile>(R"({"goal":7,"stride":99})"), RaceSetup());
  ASSERT_EQ(problems.size(), 1);
  EXPECT_EQ(problems[0].fix().profile().proto(), "\x08\x07\x10\x0a");
}

TEST(Rulesets, AreFoundByNameAndVersion) {
  Registry registry;
  registry.Add(std::make_shared<Race>());
  EXPECT_EQ(Must(registry.Find("race")), registry.all().at(0).get());
  EXPECT_REFUSED(registry.Find("race", "2"), UNKNOWN_GAME, R"(no version "2"; it has 1)");
  EXPECT_REFUSED(registry.Find("go"), UNKNOWN_GAME, "the games are race");
}

// Worked out from docs/reference/determinism.md, with Python and libxxhash.
TEST(Folding, DigestsAreTheDocumentedOnes) {
  RaceTable table;
  EXPECT_EQ(DigestText(table.fold().digest()), "4bc5acc4c6138be5");
  ASSERT_OK(table.Step(0, 2));
  EXPECT_EQ(DigestText(table.log().back().digest), "79494597d8150701");
}

TEST(Folding, DigestsCoverTheSeedButNotTimesOrSenders) {
  EXPECT_NE(RaceTable(R"({"seed":"a"})").fold().digest(),
            RaceTable(R"({"seed":"b"})").fold().digest());
  RaceTable one;
  RaceTable two;
  ASSERT_OK(one.Step(0, 1));
  ASSERT_OK(two.Say(R"({"sender":"referee","action":{"proto":"CAE="}})", 5));
  ASSERT_OK(one.Propose(0, "{}"));
  ASSERT_OK(two.Propose(0, "{}", 9));
  EXPECT_EQ(one.fold().digest(), two.fold().digest());
}

TEST(Folding, EachSenderNumbersItsOwnEventsAndOnlyActionsAreTurns) {
  RaceTable table;
  ASSERT_OK(table.Step(0, 1));
  ASSERT_OK(table.Swap("{}"));
  ASSERT_OK(table.Step(1, 1));
  ASSERT_OK(table.Step(0, 1));
  std::vector<std::array<uint32_t, 3>> numbers;
  for (const Event& e : table.log()) numbers.push_back({e.sequence, e.turn, e.number});
  EXPECT_EQ(numbers, (decltype(numbers){{1, 1, 1}, {2, 1, 1}, {3, 2, 1}, {4, 3, 2}}));
}

TEST(Folding, ARefusalTakesBackItsRollsAndEffectsAndUsesNoNumber) {
  Fold fold = Must(Fold::Start(RaceTable().fold().terms()));
  const std::string before = fold.Snapshot();
  std::vector<Effect> effects = {{.kind = "earlier"}};
  Event event{.seat = 1, .body = "\x08\x01"};
  EXPECT_REFUSED(fold.Apply(event, &effects), ILLEGAL_EVENT, "not your turn");
  EXPECT_EQ(fold.Snapshot(), before);
  EXPECT_EQ(effects.size(), 1);

  event.seat = 0;
  ASSERT_OK(fold.Apply(event, &effects));
  EXPECT_EQ(event.sequence, 1);
  EXPECT_EQ(effects.at(1).value, 4);  // The first draw of the stream.
}

TEST(Folding, MalformedEventsAreRefused) {
  RaceTable table;
  EXPECT_REFUSED(table.Step(2, 1), INVALID_REQUEST, "there is no seat 2");
  EXPECT_REFUSED(table.Say("{}"), INVALID_REQUEST, "an event needs one of");
  EXPECT_REFUSED(table.Act(0, R"({"stepz":1})"), INVALID_REQUEST, "action: unknown field");
  EXPECT_REFUSED(table.Say(R"({"sender":"server","action":{}})"), NOT_ALLOWED, "only lapses");
}

TEST(Folding, TimeMayStandStillButNotGoBack) {
  RaceTable table;
  ASSERT_OK(table.Propose(0, "{}", 1000));
  EXPECT_OK(table.Propose(0, "{}", 1000));
  EXPECT_REFUSED(table.Propose(0, "{}", 999), INVALID_REQUEST, "earlier than the one before");
}

TEST(Folding, AReplayNoticesAChangedDroppedOrRenumberedEvent) {
  RaceTable table;
  ASSERT_OK(table.Step(0, 1));
  const auto replay = [&](const auto& change) {
    Event event = table.log().at(0);
    change(event);
    return Must(Fold::Start(table.fold().terms())).Replay(event);
  };
  EXPECT_OK(replay([](Event& /*event*/) {}));
  EXPECT_REFUSED(replay([](Event& e) { e.body = "\x08\x02"; }), DAMAGED, "recorded at play time");
  EXPECT_REFUSED(replay([](Event& e) { e.seat = 1; }), DAMAGED, "the rules refuse event 1");
  EXPECT_REFUSED(replay([](Event& e) { e.seat = 99; }), DAMAGED, "there is no seat 99");
  EXPECT_REFUSED(replay([](Event& e) { e.sequence = 2; }), DAMAGED, "where event 1 should be");
  EXPECT_REFUSED(replay([](Event& e) { e.number = 2; }), DAMAGED, "numbered out of order");
  EXPECT_REFUSED(replay([](Event& e) { e.turn = 2; }), DAMAGED, "numbered out of order");
}

TEST(Endings, TheRulesEndAMatchAndNothingFollows) {
  RaceTable table(R"({"seats":2,"profile":{"json":"{\"goal\":4}"}})");
  ASSERT_OK(table.Step(0, 3));
  ASSERT_OK(table.Step(1, 1));
  EXPECT_EQ(table.fold().outcome(), (Outcome{v1::END_REASON_RULES, {1}, "goal"}));
  EXPECT_THAT(table.fold().LegalActions(0).value(), testing::IsEmpty());
  EXPECT_REFUSED(table.Step(0, 1), MATCH_FINISHED, "the match is over");
  EXPECT_REFUSED(table.Say(R"({"end":{"reason":"resigned"}})"), MATCH_FINISHED, "is over");
}

TEST(Endings, WhenASeatResignsTheOthersWin) {
  RaceTable table(R"({"seats":3})");
  EXPECT_REFUSED(table.Say(R"({"seat":1,"end":{"reason":"resigned","winners":[1]}})"),
                 INVALID_REQUEST, "the winners are the other seats");
  ASSERT_OK(table.Say(R"({"seat":1,"end":{"reason":"resigned"}})"));
  EXPECT_EQ(table.fold().outcome(), (Outcome{v1::END_REASON_RESIGNED, {0, 2}}));
}

TEST(Endings, OtherEndingsAreTheReferees) {
  RaceTable table(R"({"seats":3})");
  EXPECT_REFUSED(table.Say(R"({"end":{"reason":"timeout","winners":[0]}})"), NOT_ALLOWED,
                 "the referee's");
  EXPECT_REFUSED(table.Say(R"({"sender":"referee","end":{"reason":"rules"}})"), INVALID_REQUEST,
                 "end.reason");
  EXPECT_REFUSED(table.Say(R"({"sender":"referee","end":{"reason":"timeout","winners":[3]}})"),
                 INVALID_REQUEST, "there is no seat 3");
  ASSERT_OK(table.Say(R"({"sender":"referee","end":{"reason":"timeout","winners":[2,0,2]}})"));
  EXPECT_EQ(table.fold().outcome(), (Outcome{v1::END_REASON_TIMEOUT, {0, 2}}));
}

absl::Status OfferDraw(RaceTable& table, Seat seat) {
  return table.Say(fmt::format(R"({{"seat":{},"end":{{"reason":"agreed"}}}})", seat));
}

TEST(Endings, ADrawNeedsEverySeatAndSurvivesTheOfferersOwnMove) {
  RaceTable table(R"({"seats":3})");
  ASSERT_OK(OfferDraw(table, 0));
  EXPECT_REFUSED(OfferDraw(table, 0), ILLEGAL_EVENT, "still stands");
  ASSERT_OK(table.Step(0, 1));
  ASSERT_OK(OfferDraw(table, 2));
  EXPECT_FALSE(table.fold().finished());
  ASSERT_OK(OfferDraw(table, 1));
  EXPECT_EQ(table.fold().outcome(), (Outcome{v1::END_REASON_AGREED, {}}));
}

TEST(Endings, ToPlayOnDeclinesADrawButARefusedMoveDoesNot) {
  RaceTable table;
  ASSERT_OK(OfferDraw(table, 1));
  ASSERT_FALSE(table.Step(0, 9).ok());
  EXPECT_EQ(table.fold().agreed(), SeatBit(1));
  ASSERT_OK(table.Step(0, 1));
  ASSERT_OK(OfferDraw(table, 0));
  EXPECT_FALSE(table.fold().finished());
}

TEST(Limits, AnActionHasAtMost64KiB) {
  RaceTable table;
  std::string action = R"({"steps":1})";
  action.resize(65'537, ' ');
  EXPECT_REFUSED(table.Act(0, action), LIMIT_EXCEEDED, "at most 65536 bytes");
  action.pop_back();
  EXPECT_OK(table.Act(0, action));
}

TEST(Limits, EachSeatMayProposeAHundredTimes) {
  RaceTable table;
  for (int i = 0; i < 100; ++i) ASSERT_OK(table.Propose(0, "{}"));
  EXPECT_REFUSED(table.Propose(0, "{}"), LIMIT_EXCEEDED, "at most 100 proposals");
  EXPECT_OK(table.Propose(1, "{}"));
}

TEST(Limits, AfterAMillionEventsOnlyAnEndingFits) {
  Tally tally(1);
  const Event action;
  for (int i = 1; i < 1'000'000; ++i) tally.Count(action);
  EXPECT_OK(tally.CheckRoom(action));
  tally.Count(action);
  EXPECT_REFUSED(tally.CheckRoom(action), LIMIT_EXCEEDED, "at most 1000000 events");
  EXPECT_OK(tally.CheckRoom({.kind = EventKind::kEnd}));
}

TEST(Limits, After64MiBOnlyAnEndingFits) {
  Tally tally(1);
  const Event large{.body = std::string(1 << 20, 'x')};
  for (int i = 1; i < 64; ++i) tally.Count(large);
  EXPECT_OK(tally.CheckRoom(large));
  tally.Count(large);
  EXPECT_REFUSED(tally.CheckRoom({.body = "x"}), LIMIT_EXCEEDED, "at most 67108864 bytes");
  EXPECT_OK(tally.CheckRoom({.kind = EventKind::kEnd, .body = "x"}));
}

TEST(Snapshots, RestoreAtAnyEventAndReplayToTheSameEnd) {
  RaceTable table(R"({"seats":3})");
  std::vector<std::string> snapshots = {table.fold().Snapshot()};
  for (const char* event :
       {R"({"action":{"proto":"CAE="}})", R"({"propose":{"profile":{"json":"{\"stride\":3}"}}})",
        R"({"seat":1,"approve":{}})", R"({"seat":2,"approve":{}})",
        R"({"seat":1,"action":{"proto":"CAE="}})", R"({"seat":2,"action":{"proto":"CAE="}})",
        R"({"end":{"reason":"agreed"}})", R"({"seat":1,"end":{"reason":"agreed"}})",
        R"({"seat":2,"end":{"reason":"agreed"}})"}) {
    ASSERT_OK(table.Say(event, 1000 * snapshots.size()));
    snapshots.push_back(table.fold().Snapshot());
  }
  ASSERT_EQ(table.total(), 1 + 1 + 3);
  for (size_t start = 0; start < snapshots.size(); ++start) {
    Fold fold = Must(Fold::Restore(table.fold().terms(), snapshots[start]));
    for (const Event& event : std::span(table.log()).subspan(start)) ASSERT_OK(fold.Replay(event));
    EXPECT_EQ(fold.Snapshot(), snapshots.back());
    EXPECT_EQ(fold.digest(), table.fold().digest());
  }
}

TEST(Snapshots, AnyFlippedOrMissingByteIsDamage) {
  RaceTable table;
  ASSERT_OK(table.Step(0, 2));
  const std::string snapshot = table.fold().Snapshot();
  for (size_t i = 0; i < snapshot.size(); ++i) {
    std::string flipped = snapshot;
    flipped[i] ^= 1;
    EXPECT_REFUSED(Fold::Restore(table.fold().terms(), flipped), DAMAGED, "snapshot");
    EXPECT_REFUSED(Fold::Restore(table.fold().terms(), snapshot.substr(0, i)), DAMAGED, "snapshot");
  }
}

TEST(Snapshots, OneWithOtherSeatsIsRefused) {
  EXPECT_REFUSED(Fold::Restore(Must(RaceTerms(R"({"seats":4})")), RaceTable().fold().Snapshot()),
                 DAMAGED, "does not decode");
}

}  // namespace
}  // namespace scoresheet::test
