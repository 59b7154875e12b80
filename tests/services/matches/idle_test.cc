#include <thread>

#include "engine/games/builtin.h"
#include "services/matches/write/scheduler.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

constexpr int64_t kMinute = 60'000;
constexpr int64_t kHour = 60 * kMinute;

// Runs schedulers by hand, each with a recorder of its own, as on other servers than the players'.
class Idle : public testing::Test {
 protected:
  struct Server {
    Server(Idle& test, int64_t idle_ms)
        : repository(test.service.store(), test.games),
          recorder(
              repository, workloads, watchers, [&test] { return test.now_ms; }, 10),
          scheduler(repository, recorder, idle_ms, test.now_ms) {}

    absl::Status Run(int64_t now_ms) {
      absl::Status status = scheduler.Run(now_ms);
      scheduler.Wait(std::chrono::minutes(1));
      return status;
    }

    MatchRepository repository;
    Watchers watchers;
    Recorder recorder;
    Workloads workloads{/*shared=*/false};
    Scheduler scheduler;
  };

  void Pass(int64_t ms) {
    service.Wait(ms);
    now_ms += ms;
  }

  void Create(std::string_view id) {
    const auto created =
        Must(service.Create(fmt::format(R"({{"match":"{}","game":"chess"}})", id)));
    now_ms = created.match().created_at().seconds() * 1000;
  }

  bool Finished(std::string_view id) {
    return Must(MatchRepository(service.store(), games).Find(id)).finished();
  }

  size_t Rows() { return Must(service.store().Scan(Table::kDeadlines, "j", "", 1000)).size(); }

  const Registry games = BuiltinGames();
  Service service;
  int64_t now_ms = 0;
};

TEST_F(Idle, EachEventStartsTheTimeAgain) {
  Create("m");
  Server server(*this, kHour);
  Pass(kHour - 1);
  ASSERT_OK(server.Run(now_ms));
  ASSERT_OK(service.Append("m", {Move(0, 1, "e4")}));
  Pass(kHour - 1);
  ASSERT_OK(server.Run(now_ms));
  EXPECT_FALSE(Finished("m"));

  Pass(1);
  ASSERT_OK(server.Run(now_ms));
  const v1::Event last = service.Events("m").at(1);
  EXPECT_EQ(last.end().reason(), v1::END_REASON_ABANDONED);
  EXPECT_EQ(last.sender(), v1::SENDER_SERVER);
  EXPECT_EQ(Rows(), 0);
  EXPECT_REFUSED(service.Append("m", {Move(1, 1, "e5")}), MATCH_FINISHED, "over");
  EXPECT_TRUE(service.VerifyAll().passed());
}

TEST_F(Idle, AnAppendWritesNoRow) {
  Create("m");
  Server server(*this, kHour);
  ASSERT_OK(server.Run(now_ms));
  const std::string row = Must(service.store().Scan(Table::kDeadlines, "j", "", 9)).at(0).key;
  Pass(kMinute);
  ASSERT_OK(service.Append("m", {Move(0, 1, "e4")}));
  ASSERT_OK(server.Run(now_ms));
  EXPECT_EQ(Rows(), 1);
  EXPECT_TRUE(Must(service.store().Get(Table::kDeadlines, row)).has_value());
}

TEST_F(Idle, ImportsAndFinishedMatchesAreLeftAlone) {
  Create("resigned");
  ASSERT_OK(service.Import(KnightDance("offline", 2)));
  Server server(*this, kHour);
  ASSERT_OK(server.Run(now_ms));
  ASSERT_OK(service.Send("resigned", R"({"number":1,"end":{"reason":"RESIGNED"}})"));
  Pass(2 * kHour);
  ASSERT_OK(server.Run(now_ms));
  EXPECT_FALSE(Finished("offline"));
  EXPECT_EQ(service.Events("resigned").size(), 1);
  EXPECT_EQ(Rows(), 0);
}

TEST_F(Idle, PlayersGetTenMinutesAfterAnOutage) {
  Create("back");
  Create("gone");
  ASSERT_OK(Server(*this, kHour).Run(now_ms));
  service.Restart();
  Pass(5 * kHour);
  Server server(*this, kHour);
  Pass(10 * kMinute - 1);
  ASSERT_OK(server.Run(now_ms));
  EXPECT_FALSE(Finished("gone"));
  ASSERT_OK(service.Append("back", {Move(0, 1, "e4")}));
  Pass(1);
  ASSERT_OK(server.Run(now_ms));
  EXPECT_TRUE(Finished("gone"));
  EXPECT_FALSE(Finished("back"));
}

TEST_F(Idle, AShorterTimeAppliesToMatchesAlreadyWatched) {
  Create("m");
  ASSERT_OK(Server(*this, 24 * kHour).Run(now_ms));
  Server server(*this, kMinute);
  Pass(kMinute);
  ASSERT_OK(server.Run(now_ms));
  EXPECT_TRUE(Finished("m"));
}

TEST_F(Idle, TwoServersEndEachMatchOnce) {
  constexpr int kMatches = 40;
  for (int i = 0; i < kMatches; ++i) Create(std::to_string(i));
  Server one(*this, kHour);
  Server other(*this, kHour);
  Pass(kHour);
  {
    const std::jthread racing([&] { EXPECT_TRUE(other.Run(now_ms).ok()); });
    EXPECT_TRUE(one.Run(now_ms).ok());
  }
  const v1::VerifyResponse checked = service.VerifyAll();
  EXPECT_TRUE(checked.passed());
  EXPECT_EQ(checked.events(), kMatches);
  EXPECT_EQ(Rows(), 0);
}

}  // namespace
}  // namespace scoresheet::test
