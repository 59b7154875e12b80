#include "engine/core/payload.h"
#include "google/protobuf/util/time_util.h"
#include "tests/services/harness/service.h"
#include "tests/support/potato.h"

namespace scoresheet::test {
namespace {

using testing::ElementsAre;

constexpr int64_t kTurnMs = 30'000;
constexpr int64_t kLongAgoS = 1'700'000'000;

Registry PotatoOnly() {
  Registry games;
  games.Add(std::make_shared<Potato>());
  return games;
}

v1::NewEvent Act(Seat seat, uint32_t number, std::string_view json = "{}") {
  v1::NewEvent event;
  event.set_seat(seat);
  event.set_number(number);
  *event.mutable_action() = JsonPayload(json);
  return event;
}

v1::NewEvent At(int64_t second, v1::NewEvent event) {
  event.mutable_at()->set_seconds(kLongAgoS + second);
  return event;
}

class Timers : public testing::Test {
 protected:
  void Create(std::string_view id) {
    ASSERT_OK(service.Create(fmt::format(R"({{"match":"{}","game":"potato","seats":4}})", id)));
  }

  v1::GetStateResponse State(std::string_view id, std::string_view viewer = R"({"auditor":{}})") {
    return Must(service.State(fmt::format(R"({{"match":"{}","viewer":{}}})", id, viewer)));
  }

  std::vector<std::string> Story(std::string_view id, std::string_view viewer = R"({"seat":0})") {
    std::vector<std::string> lines;
    for (const v1::Event& event : service.Events(id, viewer)) lines.push_back(event.description());
    return lines;
  }

  static v1::ImportedMatch Upload(const std::vector<v1::NewEvent>& events) {
    auto match = FromJson<v1::ImportedMatch>(R"({"spec":{"match":"m","game":"potato","seats":4}})");
    match.mutable_events()->Add(events.begin(), events.end());
    return match;
  }

  size_t Rows() { return Must(service.store().Scan(Table::kDeadlines, "", "", 9999)).size(); }

  Service service{PotatoOnly()};
};

TEST_F(Timers, ALateMoveIsRefusedAndItsTimerStaysLogged) {
  Create("m");
  service.Wait(kTurnMs);
  EXPECT_REFUSED(service.Append("m", {Act(0, 1)}), ILLEGAL_EVENT, "seat 0 is eliminated");
  EXPECT_THAT(Story("m"), ElementsAre(R"(timer "turn" runs out)"));
  ASSERT_OK(service.Append("m", {Act(1, 1)}));
  EXPECT_TRUE(service.VerifyAll().passed());
}

TEST_F(Timers, AfterAnOutageEachFiresOnce) {
  Create("m");
  ASSERT_OK(service.Append("m", {Act(1, 1, R"({"timer":"tick","ms":1000})")}));
  service.Restart(std::nullopt, /*downtime_ms=*/100 * kTurnMs);
  EXPECT_THAT(Story("m"), ElementsAre("acts", "a timer runs out", R"(timer "turn" runs out)"));
  EXPECT_EQ(State("m").state().json(), R"({"holder":1,"now":3000000})");
}

TEST_F(Timers, AMatchHasOneRowUntilItEnds) {
  Create("m");
  for (Seat seat = 0; seat < 4; ++seat) {
    service.Wait(1000);
    ASSERT_OK(service.Append("m", {Act(seat, 1)}));
  }
  ASSERT_OK(service.Send("m", R"({"number":2,"propose":{}})"));
  EXPECT_EQ(Rows(), 1);
  ASSERT_OK(service.Send("m", R"({"sender":"REFEREE","number":1,"end":{"reason":"TIMEOUT"}})"));
  EXPECT_EQ(Rows(), 0);
}

TEST_F(Timers, OneThatTheRulesFailIsDroppedAndPlayGoesOn) {
  for (const std::string name : {"broken", "misuse"}) {
    Create(name);
    ASSERT_OK(service.Append(name, {Act(1, 1, fmt::format(R"({{"timer":"{}","ms":5}})", name))}));
    service.Wait(5);
    EXPECT_EQ(Must(service.Append(name, {Act(0, 1)})).receipt().turn(), 2);
    const v1::Event dropped = service.Events(name).at(1);
    EXPECT_EQ(dropped.timer().name(), name);
    EXPECT_TRUE(dropped.timer().dropped());
  }
  EXPECT_TRUE(service.VerifyAll().passed());
}

TEST_F(Timers, OnlyAuditorsSeeOneThatTheRulesDoNotShow) {
  Create("m");
  ASSERT_OK(service.Append("m", {Act(1, 1, R"({"timer":"fuse","ms":700})")}));
  EXPECT_EQ(State("m").timers(0).remaining_ms(), 700);
  const v1::GetStateResponse seen = State("m", R"({"seat":1})");
  ASSERT_EQ(seen.timers_size(), 1);
  EXPECT_EQ(seen.timers(0).name(), "turn");
  EXPECT_REFUSED(service.Call(FromJson<v1::GetStateRequest>(R"({"match":"m"})")), INVALID_REQUEST,
                 "has secrets");
}

// Each match's clock passes its deadline while its move is on the way, and two servers race to
// fire the timer.
TEST_F(Timers, AMoveThatRacesItsTimerIsBeforeItOrRefusedAfterIt) {
  constexpr int kMatches = 1000;
  const std::unique_ptr<Api> other = service.OpenApi(kMatches);
  std::vector<std::future<absl::StatusOr<v1::CreateMatchResponse>>> made;
  for (int i = 0; i < kMatches; ++i) {
    service.Wait(1);
    const auto spec = fmt::format(R"({{"spec":{{"match":"{}","game":"potato","seats":4}}}})", i);
    made.push_back(Start(service.api(), FromJson<v1::CreateMatchRequest>(spec)));
    made.back().wait();
  }
  service.Wait(kTurnMs - kMatches);
  std::vector<std::future<absl::StatusOr<v1::AppendResponse>>> moves;
  for (int i = 0; i < kMatches; ++i) {
    moves.push_back(
        Start(i % 2 == 0 ? service.api() : *other, AppendOf(std::to_string(i), {Act(0, 1)})));
    if (i % 3 == 0) moves.back().wait();
    service.Wait(1);
  }

  int in_time = 0;
  for (int i = 0; i < kMatches; ++i) {
    const absl::Status status = moves[i].get().status();
    const std::vector<v1::Event> events = service.Events(std::to_string(i));
    ASSERT_EQ(events.size(), 1);
    const auto since_start = google::protobuf::util::TimeUtil::DurationToMilliseconds(
        events[0].at() - Must(made[i].get()).match().started_at());
    EXPECT_EQ(events[0].has_action(), status.ok());
    EXPECT_EQ(since_start < kTurnMs, status.ok());
    if (!status.ok()) {
      EXPECT_REFUSED(status, ILLEGAL_EVENT, "seat 0 is eliminated");
    }
    in_time += status.ok() ? 1 : 0;
  }
  EXPECT_GT(in_time, 0);
  EXPECT_LT(in_time, kMatches);
}

TEST_F(Timers, AnImportGetsThoseThatItLeavesOutAtTheirDueTimes) {
  v1::ImportedMatch match = Upload({At(10, Act(0, 0)), At(75, Act(3, 0))});
  match.mutable_at()->set_seconds(kLongAgoS);
  EXPECT_EQ(Must(service.Import(match)).turns(), 4);
  const std::vector<v1::Event> events = service.Events("m");
  EXPECT_EQ(events.at(1).at().seconds(), kLongAgoS + 40);
  EXPECT_EQ(events.at(2).at().seconds(), kLongAgoS + 70);
  EXPECT_TRUE(Must(service.Import(match)).duplicate());
  EXPECT_EQ(Rows(), 0);

  *match.add_events() = At(80, Act(0, 0));
  EXPECT_EQ(Must(service.Import(match)).turns(), 5);
  match.mutable_at()->set_seconds(kLongAgoS + 1);
  EXPECT_REFUSED(service.Import(match), MATCH_CONFLICT, "another start time");
}

TEST_F(Timers, AnImportWithoutTimesFiresNone) {
  EXPECT_EQ(Must(service.Import(Upload({Act(0, 0), Act(1, 0)}))).events(), 2);
}

TEST_F(Timers, AnImportCannotBeFilledByOneThatSetsItselfAgain) {
  const auto match = Upload({At(0, Act(1, 0, R"({"timer":"tick","ms":1})")), At(20, Act(0, 0))});
  EXPECT_REFUSED(service.Import(match), LIMIT_EXCEEDED, R"(10000 timers; timer "tick")");
}

TEST_F(Timers, AForksClockStandsStillUntilItIsMade) {
  Create("m");
  service.Wait(7000);
  ASSERT_OK(service.Append("m", {Act(0, 1)}));
  const auto fork = [&](std::string_view parent, std::string_view id, int turn) {
    service.Wait(10'000);
    return service.Call(FromJson<v1::ForkMatchRequest>(
        fmt::format(R"({{"match":"{}","fork":"{}","turn":{},"viewer":{{"auditor":{{}}}}}})", parent,
                    id, turn)));
  };
  ASSERT_OK(fork("m", "f", 1));
  EXPECT_EQ(State("f").digest(), State("m").digest());
  service.Wait(kTurnMs - 1);
  ASSERT_OK(service.Append("f", {Act(1, 1)}));
  EXPECT_EQ(State("f").state().json(), R"({"holder":2,"now":36999})");

  ASSERT_OK(fork("f", "g", 2));
  service.Wait(1);
  ASSERT_OK(service.Append("g", {Act(2, 1)}));
  EXPECT_EQ(State("g").state().json(), R"({"holder":3,"now":37000})");
  EXPECT_TRUE(service.VerifyAll().passed());
}

TEST_F(Timers, ARefusedAppendLeavesAnImportAsItWas) {
  ASSERT_OK(service.Import(Upload({At(0, Act(0, 0))})));
  EXPECT_REFUSED(service.Append("m", {Act(3, 1)}), ILLEGAL_EVENT, "you do not hold it");
  EXPECT_EQ(service.Events("m").size(), 1);
  EXPECT_EQ(Rows(), 0);
}

TEST_F(Timers, AnImportsRefusalNamesTheTimerThatWasPutIn) {
  EXPECT_REFUSED(service.Import(Upload({At(0, Act(0, 0)), At(31, Act(1, 0))})), ILLEGAL_EVENT,
                 R"(after timer "turn" came due at 2023-11-14T22:13:50Z: seat 1 is eliminated)");
}

}  // namespace
}  // namespace scoresheet::test
