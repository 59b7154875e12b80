// What only shows with two servers on one store, or with a store that was tampered with.

#include <set>

#include "services/log/attempt_rings.h"
#include "services/matches/dispute_counts.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

using testing::HasSubstr;

template <typename Request>
Request About(std::string_view ticket) {
  Request request;
  request.set_match("m");
  request.set_ticket(std::string(ticket));
  return request;
}

v1::ResolveDisputeRequest Voiding(std::string_view ticket) {
  auto request = About<v1::ResolveDisputeRequest>(ticket);
  request.mutable_verdict()->set_finding(v1::FINDING_UPHELD);
  request.mutable_verdict()->set_void_match(true);
  return request;
}

class SharedStore : public testing::Test {
 protected:
  SharedStore() { Must(service.Create(R"({"match":"m","game":"chess"})")); }

  Api& Either(int turn) { return turn % 2 == 0 ? service.api() : *other; }

  void SetVoidMark(bool voided) {
    const StoredMatch stored = Must(service.store().GetMatch("m"));
    MatchRecord match = Must(MatchRecord::Parse(stored));
    match.summary.set_voided(voided);
    ASSERT_OK(
        service.store().CommitAndWait({MatchWrite{.id = "m",
                                                  .expected_events = match.events,
                                                  .summary = match.summary.SerializeAsString()}}));
  }

  Service service;
  std::unique_ptr<Api> other = service.OpenApi();
};

TEST_F(SharedStore, RacingVerdictsEndAndVoidAMatchOnce) {
  constexpr int kDisputes = 8;
  for (int i = 0; i < kDisputes; ++i) {
    ASSERT_OK(service.Call(About<v1::OpenDisputeRequest>(std::to_string(i))));
  }
  EXPECT_TRUE(Must(DisputeCounts::Read(service.store(), "m")).under_dispute());

  std::vector<std::future<absl::StatusOr<v1::ResolveDisputeResponse>>> verdicts;
  verdicts.reserve(size_t{2} * kDisputes);
  for (int i = 0; i < 2 * kDisputes; ++i) {
    verdicts.push_back(Start(Either(i), Voiding(std::to_string(i / 2))));
  }
  int fresh = 0;
  for (auto& verdict : verdicts) fresh += Must(verdict.get()).duplicate() ? 0 : 1;
  EXPECT_EQ(fresh, kDisputes);
  EXPECT_FALSE(Must(DisputeCounts::Read(service.store(), "m")).under_dispute());

  const std::vector<FeedEntry> feed = Must(service.store().ReadFeed("", 100));
  ASSERT_EQ(feed.size(), 3);  // Created, ended, voided.
  EXPECT_EQ(feed[2].notice, Notice::kVoided);
}

TEST_F(SharedStore, ADisputeOpenedSinceTheCheckStopsAWriteThatReliedOnIt) {
  const DisputeCounts dispute_counts = Must(DisputeCounts::Read(service.store(), "m"));
  EXPECT_FALSE(dispute_counts.under_dispute());
  ASSERT_OK(service.Call(About<v1::OpenDisputeRequest>("T")));
  EXPECT_REFUSED(service.store().CommitAndWait({.conditions = {dispute_counts.as_read}}),
                 STALE_STATE, "");
}

TEST_F(SharedStore, RacingNotesAreEachKeptOnce) {
  constexpr int kNotes = 12;
  ASSERT_OK(service.Call(About<v1::OpenDisputeRequest>("T")));
  std::vector<std::future<absl::StatusOr<v1::AddDisputeNoteResponse>>> replies;
  for (int i = 0; i < 2 * kNotes; ++i) {
    auto request = About<v1::AddDisputeNoteRequest>("T");
    request.set_note(fmt::format("note {}", i / 2));
    request.set_note_id(request.note());
    replies.push_back(Start(Either(i), request));
  }
  std::set<uint32_t> entries;
  for (auto& reply : replies) entries.insert(Must(reply.get()).entry());
  EXPECT_EQ(entries.size(), kNotes);
  EXPECT_EQ(Must(service.Call(About<v1::GetDisputeRequest>("T"))).dispute().entries_size(),
            1 + kNotes);
}

TEST_F(SharedStore, TwoServersCountOneSeatsRefusalsTogether) {
  const auto list = FromJson<v1::ListAttemptsRequest>(R"({"match":"m"})");
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 2; ++i) {
      EXPECT_FALSE(Start(Either(i), AppendOf("m", {Move(0, 1, "e5")})).get().ok());
    }
    auto racing = Start(*other, list);
    ASSERT_OK(service.Call(list));
    ASSERT_OK(racing.get());
  }
  const v1::ListAttemptsResponse kept = Must(service.Call(list));
  ASSERT_EQ(kept.attempts_size(), 20);
  EXPECT_EQ(kept.attempts(19).ordinal(), 20);
}

TEST_F(SharedStore, ARingThatCannotBeWrittenHindersNeitherPlayNorOtherRings) {
  ASSERT_OK(service.store().CommitAndWait(
      {.writes = {{Table::kAttempts, "c" + RingOfSeat("m", 0), "\xff"}}}));
  EXPECT_REFUSED(service.Append("m", {Move(0, 1, "e5")}), ILLEGAL_EVENT, "");
  EXPECT_REFUSED(service.Append("m", {Move(1, 1, "e5")}), ILLEGAL_EVENT, "");
  const auto kept = Must(service.Call(FromJson<v1::ListAttemptsRequest>(R"({"match":"m"})")));
  ASSERT_EQ(kept.attempts_size(), 1);
  EXPECT_EQ(kept.attempts(0).seat(), 1);
  EXPECT_OK(service.Append("m", {Move(0, 1, "e4")}));
}

TEST_F(SharedStore, VerifyFindsAVoidMarkThatWasAddedOrRemoved) {
  ASSERT_OK(service.Send("m", R"({"number":1,"end":{"reason":"RESIGNED"}})"));
  SetVoidMark(true);
  EXPECT_THAT(service.VerifyAll().failures().at(0).reason(), HasSubstr("no verdict voided it"));
  SetVoidMark(false);
  ASSERT_OK(service.Call(About<v1::OpenDisputeRequest>("T")));
  ASSERT_OK(service.Call(Voiding("T")));
  EXPECT_TRUE(service.VerifyAll().passed());
  SetVoidMark(false);
  EXPECT_THAT(service.VerifyAll().failures().at(0).reason(), HasSubstr("its mark is gone"));
}

TEST_F(SharedStore, AMatchWhoseRulesAreGoneCanStillBeDisputedAndVoided) {
  ASSERT_OK(service.Send("m", R"({"number":1,"end":{"reason":"RESIGNED"}})"));
  other.reset();
  service.Restart(Registry());
  EXPECT_FALSE(service.VerifyAll().passed());
  ASSERT_OK(service.Call(About<v1::OpenDisputeRequest>("T")));
  ASSERT_OK(service.Call(Voiding("T")));
  EXPECT_EQ(service.VerifyAll().voided(), 1);
}

}  // namespace
}  // namespace scoresheet::test
