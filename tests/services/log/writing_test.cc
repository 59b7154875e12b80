#include <set>

#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

class Writing : public testing::Test {
 protected:
  Writing() { Must(service.Create(R"({"match":"m","game":"chess","players":["ann","bo"]})")); }

  std::string Receipt(const std::vector<v1::NewEvent>& events) {
    return Must(service.Append("m", events)).receipt().SerializeAsString();
  }

  Service service;
};

TEST_F(Writing, RetryReturnsTheFirstReceiptAtOnceAfterLaterMovesAndAfterARestart) {
  const std::string first = Receipt({Move(0, 1, "Nf3")});
  service.Wait(1000);
  EXPECT_EQ(Receipt({Move(0, 1, "Nf3")}), first);
  Receipt({Move(1, 1, "Nf6"), Move(0, 2, "Nd4")});
  EXPECT_EQ(Receipt({Move(0, 1, "g1f3")}), first);  // The same move, said another way.
  service.Restart();
  EXPECT_EQ(Receipt({Move(0, 1, "Nf3")}), first);
  EXPECT_TRUE(Must(service.Append("m", {Move(0, 1, "Nf3")})).duplicate());
  EXPECT_EQ(service.Events("m").size(), 3);
}

TEST_F(Writing, ConcurrentRetriesStoreOneEvent) {
  std::vector<std::future<absl::StatusOr<v1::AppendResponse>>> calls(50);
  for (auto& call : calls) {
    call = Start(service.api(), AppendOf("m", {Move(0, 1, "e4")}));
  }
  std::set<std::string> receipts;
  int firsts = 0;
  for (auto& call : calls) {
    const v1::AppendResponse response = Must(call.get());
    receipts.insert(response.receipt().SerializeAsString());
    firsts += response.duplicate() ? 0 : 1;
  }
  EXPECT_EQ(receipts.size(), 1);
  EXPECT_EQ(firsts, 1);
  EXPECT_EQ(service.Events("m").size(), 1);
}

TEST_F(Writing, EveryReceiptOfALongMatchCanBeHadAgain) {
  const v1::ImportedMatch dance = KnightDance("", 300);
  std::vector<v1::NewEvent> events(dance.events().begin(), dance.events().end());
  std::vector<std::string> receipts;
  for (v1::NewEvent& event : events) {
    event.clear_at();
    service.Wait(7);
    receipts.push_back(Receipt({event}));
  }
  service.Restart();
  for (size_t i = 0; i < events.size(); ++i) ASSERT_EQ(Receipt({events[i]}), receipts[i]) << i;
  EXPECT_EQ(Receipt(events), receipts.back());
  EXPECT_EQ(std::set(receipts.begin(), receipts.end()).size(), 300);
}

TEST_F(Writing, RetryThatEndedTheMatchStillGetsItsReceipt) {
  const auto resign =
      FromJson<v1::NewEvent>(R"({"seat":1,"number":1,"end":{"reason":"resigned"}})");
  EXPECT_TRUE(Must(service.Append("m", {resign})).receipt().finished());
  EXPECT_TRUE(Must(service.Append("m", {resign})).receipt().finished());
  EXPECT_REFUSED(service.Append("m", {Move(0, 7, "e4")}), MATCH_FINISHED, "over");
}

TEST_F(Writing, UsedNumberWithOtherContentIsAConflict) {
  Receipt({Move(0, 1, "e4")});
  EXPECT_REFUSED(service.Append("m", {Move(0, 1, "d4")}), NUMBER_CONFLICT, "seat 0 already used");
}

TEST_F(Writing, GapNamesTheNextNumber) {
  const auto refused = service.Append("m", {Move(0, 3, "e4")});
  EXPECT_REFUSED(refused, NUMBER_GAP, "is 1, not 3");
  EXPECT_EQ(ToError(refused.status()).next_number(), 1);
}

TEST_F(Writing, RefusedBatchStoresNothingAndUsesNoNumber) {
  const auto refused = service.Append("m", {Move(0, 1, "e4"), Move(1, 1, "Ke2")});
  EXPECT_REFUSED(refused, ILLEGAL_EVENT, "");
  EXPECT_EQ(ToError(refused.status()).event_index(), 1);
  EXPECT_TRUE(service.Events("m").empty());
  EXPECT_EQ(Must(service.Append("m", {Move(0, 1, "d4")})).receipt().events(), 1);
}

TEST_F(Writing, BatchMayRepeatItsStartAndAddTheRest) {
  v1::AppendRequest request = AppendOf("m", {Move(0, 1, "e4")});
  request.set_expected_events(0);
  Must(service.Call(request));
  *request.add_events() = Move(1, 1, "e5");
  const auto response = Must(service.Call(request));
  EXPECT_EQ(response.receipt().events(), 2);
  EXPECT_FALSE(response.duplicate());
}

TEST_F(Writing, ActionPlannedOnAStaleStateIsRefused) {
  Receipt({Move(0, 1, "e4")});
  v1::AppendRequest request = AppendOf("m", {Move(1, 1, "e5")});
  request.set_expected_events(0);
  const auto refused = service.Call(request);
  EXPECT_REFUSED(refused, STALE_STATE, "has 1 events");
  EXPECT_EQ(ToError(refused.status()).events(), 1);
}

TEST_F(Writing, RefereeNumbersItsOwnEvents) {
  Receipt({Move(0, 1, "e4")});
  v1::NewEvent for_black = Move(1, 1, "e5");
  for_black.set_sender(v1::SENDER_REFEREE);
  Receipt({for_black});
  const auto state = Must(service.State(R"({"match":"m"})"));
  EXPECT_THAT(state.next_numbers(), testing::ElementsAre(2, 1));
  EXPECT_EQ(state.next_referee_number(), 2);
}

TEST_F(Writing, StampsNeverGoBackWithTheClock) {
  Receipt({Move(0, 1, "e4")});
  service.Wait(-5000);
  Receipt({Move(1, 1, "e5")});
  const auto events = service.Events("m");
  EXPECT_EQ(events[1].at().seconds(), events[0].at().seconds());
}

TEST_F(Writing, MalformedAppendsNameTheirCause) {
  EXPECT_REFUSED(service.Append("nope", {Move(0, 1, "e4")}), UNKNOWN_MATCH, "nope");
  EXPECT_REFUSED(service.Append("m", {}), INVALID_REQUEST, "at least one");
  EXPECT_REFUSED(service.Append("m", {Move(0, 0, "e4")}), INVALID_REQUEST, "from 1");
  EXPECT_REFUSED(service.Append("m", {Move(2, 1, "e4")}), INVALID_REQUEST, "no seat 2");
  EXPECT_REFUSED(service.Send("m", R"({"number":1,"at":"2026-03-01T10:00:00Z","action":{}})"),
                 INVALID_REQUEST, "server stamps");
  EXPECT_REFUSED(service.Send("m", R"({"number":1,"sender":"server","end":{"reason":"timeout"}})"),
                 NOT_ALLOWED, "server");
  EXPECT_REFUSED(service.Send("m", R"({"number":1,"end":{"reason":"timeout","winners":[0]}})"),
                 NOT_ALLOWED, "referee");
  v1::NewEvent huge = Move(0, 1, std::string(limits::kActionBytes, 'e'));
  EXPECT_REFUSED(service.Append("m", {huge}), LIMIT_EXCEEDED, "65536");
}

TEST_F(Writing, CreatingTwiceFollowsTheRuleForEvents) {
  Receipt({Move(0, 1, "e4")});
  const auto again = Must(service.Create(R"({"match":"m","game":"chess","players":["ann","bo"]})"));
  EXPECT_TRUE(again.duplicate());
  EXPECT_EQ(again.match().events(), 1);
  EXPECT_EQ(again.match().raw_seed(), "");
  EXPECT_REFUSED(service.Create(R"({"match":"m","game":"chess"})"), MATCH_CONFLICT, "players");
  EXPECT_REFUSED(service.Create(R"({"match":"m","game":"relics"})"), MATCH_CONFLICT, "game");
  EXPECT_REFUSED(service.Create(R"({"match":"m","game":"chess","seed":"x"})"), MATCH_CONFLICT,
                 "seed");
  EXPECT_REFUSED(service.Create(R"({"match":"a b","game":"chess"})"), INVALID_REQUEST, "letters");
  EXPECT_REFUSED(service.Create(R"({"game":"go"})"), UNKNOWN_GAME, "chess");
}

TEST_F(Writing, StaleCacheOnAnotherServerNeitherRefusesNorAcceptsWrongly) {
  const std::unique_ptr<Api> other = service.OpenApi();
  const auto on_other = [&](const v1::NewEvent& event) {
    return Start(*other, AppendOf("m", {event})).get();
  };
  Receipt({Move(0, 1, "e4")});
  EXPECT_OK(on_other(Move(1, 1, "e5")));
  Receipt({Move(0, 2, "Nf3")});  // This server last saw Black to move.
  EXPECT_OK(on_other(Move(1, 2, "Nc6")));
  EXPECT_REFUSED(service.Append("m", {Move(1, 2, "d6")}), NUMBER_CONFLICT, "");
  EXPECT_TRUE(service.VerifyAll().passed());
}

TEST_F(Writing, MatchesPlayOnWhenTheCacheHoldsNone) {
  const std::unique_ptr<Api> forgetful = service.OpenApi(/*cached_matches=*/0);
  const v1::ImportedMatch dance = KnightDance("", 270);
  for (v1::NewEvent event : dance.events()) {
    event.clear_at();
    ASSERT_OK(Start(*forgetful, AppendOf("m", {event})).get());
  }
  EXPECT_EQ(service.VerifyAll().events(), 270);
  EXPECT_TRUE(service.VerifyAll().passed());
}

class Swapping : public Writing {
 protected:
  Swapping() {
    Must(service.Send(
        "m", R"({"number":1,"propose":{"profile":{"json":"{\"presets\":[\"piece-hp\"]}"}}})"));
  }
  absl::Status Approve() {
    return service.Send("m", R"({"seat":1,"number":1,"approve":{"proposal":1}})").status();
  }
};

TEST_F(Swapping, ApprovalAtSixtySecondsAppliesAfterTheNextActionAndMarksTheMatch) {
  const std::string before = Must(service.State(R"({"match":"m","turn":0})")).SerializeAsString();
  service.Wait(60'000);
  service.Restart();
  ASSERT_OK(Approve());
  EXPECT_TRUE(Must(service.State(R"({"match":"m"})")).swap_pending());
  Receipt({Move(0, 2, "e4")});
  EXPECT_THAT(Must(service.State(R"({"match":"m"})")).profile().json(),
              testing::HasSubstr("piece-hp"));
  EXPECT_EQ(Must(service.State(R"({"match":"m","turn":0})")).SerializeAsString(), before);
  EXPECT_TRUE(Must(service.Call(v1::ListMatchesRequest())).matches(0).swapped());
  EXPECT_EQ(service.VerifyAll().swapped(), 1);

  service.Wait(60'000);
  service.Restart();
  EXPECT_EQ(service.Events("m").size(), 3);  // An answered proposal does not lapse.
}

TEST_F(Swapping, ApprovalAtSixtyOneSecondsIsRefused) {
  service.Wait(61'000);
  EXPECT_REFUSED(Approve(), ILLEGAL_EVENT, "lapsed");
}

TEST_F(Swapping, WatcherSeesTheLapse) {
  auto poll = Start(service.api(),
                    FromJson<v1::ListEventsRequest>(R"({"match":"m","after":1,"wait_ms":60000})"));
  service.Wait(60'001);
  const v1::ListEventsResponse page = Must(poll.get());
  ASSERT_EQ(page.events_size(), 1);
  EXPECT_EQ(page.events(0).lapse().proposal(), 1);
  EXPECT_EQ(page.events(0).sender(), v1::SENDER_SERVER);
}

TEST_F(Swapping, LapseIsLoggedOnceAcrossRestarts) {
  service.Restart(std::nullopt, /*downtime_ms=*/90'000);
  service.Restart();
  const auto events = service.Events("m");
  ASSERT_EQ(events.size(), 2);
  EXPECT_TRUE(events[1].has_lapse());
  EXPECT_TRUE(service.VerifyAll().passed());
}

TEST(Importing, SameContentIsStoredOnceUnderAnIdThatDiffersBetweenStores) {
  Service service;
  const v1::ImportResult first = Must(service.Import(KnightDance("", 5)));
  service.Restart();
  const v1::ImportResult second = Must(service.Import(KnightDance("", 5)));
  EXPECT_EQ(second.match(), first.match());
  EXPECT_FALSE(first.duplicate());
  EXPECT_TRUE(second.duplicate());
  EXPECT_NE(Must(service.Import(KnightDance("", 6))).match(), first.match());
  EXPECT_NE(Must(Service().Import(KnightDance("", 5))).match(), first.match());
}

TEST(Importing, LongerUploadAppendsTheRestAndAnotherHistoryIsRefused) {
  Service service;
  Must(service.Import(KnightDance("m", 40)));
  EXPECT_EQ(Must(service.Import(KnightDance("m", 70))).turns(), 70);
  EXPECT_TRUE(Must(service.Import(KnightDance("m", 10))).duplicate());

  v1::ImportedMatch other = KnightDance("m", 80);
  *other.mutable_events(4) = Move(0, 3, "e4");
  const auto refused = service.Import(other);
  EXPECT_REFUSED(refused, MATCH_CONFLICT, "another event 5");
  EXPECT_EQ(ToError(refused.status()).event_index(), 4);
  EXPECT_EQ(service.VerifyAll().events(), 70);
  EXPECT_TRUE(service.VerifyAll().passed());
}

TEST(Importing, RefusedMatchLeavesNoTrace) {
  Service service;
  v1::ImportedMatch match = KnightDance("m", 300);
  match.mutable_events(299)->mutable_at()->set_seconds(5);
  EXPECT_REFUSED(service.Import(match), INVALID_REQUEST, "earlier than the one before");
  EXPECT_REFUSED(service.State(R"({"match":"m"})"), UNKNOWN_MATCH, "");
}

TEST(Importing, CannotAddToAMatchThatTheServerWitnesses) {
  Service service;
  Must(service.Create(R"({"match":"m","game":"chess"})"));
  EXPECT_REFUSED(service.Import(KnightDance("m", 1)), MATCH_CONFLICT, "is live");
}

TEST(Importing, ItsIdIsNotFreeForALiveMatch) {
  Service service;
  Must(service.Import(KnightDance("m", 1)));
  EXPECT_REFUSED(service.Create(R"({"match":"m","game":"chess"})"), MATCH_CONFLICT,
                 "not played live");
}

TEST(Importing, StoredEventCannotBeGivenAnotherTime) {
  Service service;
  Must(service.Import(KnightDance("m", 2)));
  v1::ImportedMatch later = KnightDance("m", 3);
  later.mutable_events(1)->mutable_at()->set_nanos(500'000'000);
  EXPECT_REFUSED(service.Import(later), MATCH_CONFLICT, "another time for event 2");
}

TEST(Importing, ResultYieldsToTheRules) {
  Service service;
  v1::ImportedMatch match = KnightDance("", 0);
  *match.mutable_result() = FromJson<v1::Ending>(R"({"reason":"declared","winners":[1]})");
  for (const auto& event : {Move(0, 0, "f3"), Move(1, 0, "e5"), Move(0, 0, "g4")})
    *match.add_events() = event;
  EXPECT_EQ(Must(service.Import(match)).outcome().reason(), v1::END_REASON_DECLARED);
  *match.add_events() = Move(1, 0, "Qh4#");
  EXPECT_EQ(Must(service.Import(match)).outcome().reason(), v1::END_REASON_RULES);
}

TEST(Importing, ChunkedMatchAppearsAtOnceOrNotAtAll) {
  Service service;
  const auto session = service.Open<v1::ImportMatchesRequest>();
  const auto send = [&](const v1::ImportedMatch& chunk) {
    v1::ImportMatchesRequest request;
    *request.add_matches() = chunk;
    return Must(Exchange(session, request));
  };
  v1::ImportedMatch head = KnightDance("m", 50);
  v1::ImportedMatch tail;
  tail.mutable_events()->Add(head.events().begin() + 20, head.events().end());
  head.mutable_events()->DeleteSubrange(20, 30);
  head.set_continues(true);

  EXPECT_EQ(send(head).results_size(), 0);
  EXPECT_REFUSED(service.State(R"({"match":"m"})"), UNKNOWN_MATCH, "");
  EXPECT_REFUSED(session->Close(), INVALID_REQUEST, "middle of a match");
  EXPECT_EQ(send(tail).results(0).turns(), 50);
  EXPECT_OK(session->Close());
}

}  // namespace
}  // namespace scoresheet::test
