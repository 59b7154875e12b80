// A server that lacks a match's rules shares the store, as in a rolling upgrade.

#include "engine/games/builtin.h"
#include "services/matches/write/scheduler.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

constexpr int64_t kIdleMs = 600'000;

// The service knows chess and log-only games. While it is `Older`, it lacks chess.
class MissingRules : public testing::Test {
 protected:
  static Registry Older() {
    const Registry all = BuiltinGames();
    Registry older;
    for (const auto& ruleset : all.all()) {
      if (ruleset->info().name != "chess") older.Add(ruleset);
    }
    return older;
  }

  void Create(std::string_view id, std::string_view game) {
    const auto made =
        Must(service.Create(fmt::format(R"({{"match":"{}","game":"{}"}})", id, game)));
    created_ms = made.match().created_at().seconds() * 1000;
  }

  // Runs the idle timer of a server with these games, long after the matches were made.
  void EndIdleMatches(const Registry& games) {
    const int64_t now_ms = created_ms + 2 * kIdleMs;
    const MatchRepository repository(service.store(), games);
    Watchers watchers;
    Workloads workloads(/*shared=*/false);
    Recorder recorder(
        repository, workloads, watchers, [now_ms] { return now_ms; }, 10);
    ASSERT_OK(Scheduler(repository, recorder, kIdleMs, created_ms).Run(now_ms));
  }

  uint32_t EventsOf(std::string_view id) { return Must(service.store().GetMatch(id)).events; }

  Service service;
  int64_t created_ms = 0;
};

TEST_F(MissingRules, ALapseIsLeftToAServerThatHasThem) {
  Create("m", "chess");
  ASSERT_OK(service.Send("m", R"({"number":1,"propose":{}})"));
  service.Restart(Older(), /*downtime_ms=*/90'000);
  EXPECT_EQ(EventsOf("m"), 1);
  service.Restart(BuiltinGames());
  EXPECT_TRUE(service.Events("m").back().has_lapse());
}

TEST_F(MissingRules, IdleMatchesAreLeftToTheOthersAndHoldUpNoneBehindThem) {
  constexpr int kMoreThanAPage = 1030;
  std::vector<std::future<absl::StatusOr<v1::CreateMatchResponse>>> made;
  for (int i = 0; i < kMoreThanAPage; ++i) {
    const auto spec = fmt::format(R"({{"spec":{{"match":"m{}","game":"chess"}}}})", i);
    made.push_back(Start(service.api(), FromJson<v1::CreateMatchRequest>(spec)));
  }
  for (auto& reply : made) ASSERT_OK(reply.get());
  Create("z", "log-only");

  EndIdleMatches(Older());
  EXPECT_EQ(EventsOf("z"), 1);
  EXPECT_EQ(EventsOf("m0"), 0);
  EndIdleMatches(BuiltinGames());
  EXPECT_EQ(EventsOf("m0"), 1);
}

TEST_F(MissingRules, TheSummariesCountAMatchOnceAServerHasThem) {
  const auto count = [this] {
    const auto request =
        FromJson<v1::QueryStatsRequest>(R"({"filter":{"game":"log-only"},"wait":true})");
    const v1::StatsProgress progress = service.Stream(request).Drain().back().progress();
    return std::pair(progress.matches(), progress.matches_unreadable());
  };
  for (const char* game : {"chess", "log-only"}) {
    Create(game, game);
    const char* action = game == std::string("chess") ? R"({\"move\":\"e4\"})" : "{}";
    ASSERT_OK(
        service.Send(game, fmt::format(R"({{"number":1,"action":{{"json":"{}"}}}})", action)));
    ASSERT_OK(service.Send(game, R"({"number":2,"end":{"reason":"RESIGNED"}})"));
  }
  service.Restart(Older());
  service.Stream(v1::RebuildRequest()).Drain();
  EXPECT_THAT(count(), testing::Pair(1, 1));
  service.Restart(BuiltinGames());
  EXPECT_THAT(count(), testing::Pair(2, 0));
}

TEST_F(MissingRules, APruneSparesAMatchWhoseSumsItCannotKeep) {
  for (const char* game : {"chess", "log-only"}) {
    Create(game, game);
    ASSERT_OK(service.Send(game, R"({"number":1,"end":{"reason":"RESIGNED"}})"));
  }
  service.Restart(Older(), /*downtime_ms=*/2000);
  v1::PruneRequest request;
  request.mutable_before()->set_seconds(created_ms / 1000 + 1);
  EXPECT_EQ(service.Stream(request).Drain().back().damaged(), 1);
  EXPECT_THAT(Must(service.store().ListRemoved("", 9)), testing::ElementsAre("log-only"));
}

TEST_F(MissingRules, FollowersAreToldWhatTheyMissAndGoOn) {
  Create("m", "chess");
  ASSERT_OK(service.Append("m", {Move(0, 1, "e4")}));
  Create("later", "log-only");
  service.Restart(Older());

  const auto feed = FromJson<v1::StreamFeedRequest>(R"({"viewer":{"auditor":{}}})");
  const v1::StreamFeedResponse page = service.Stream(feed).Drain().at(0);
  ASSERT_EQ(page.items_size(), 3);
  EXPECT_EQ(page.items(0).created().game(), "chess");
  EXPECT_EQ(page.items(1).match(), "m");
  EXPECT_EQ(page.items(1).missed().reason(), v1::REASON_UNKNOWN_GAME);
  EXPECT_EQ(page.items(2).created().match(), "later");

  const auto effects = FromJson<v1::FollowEffectsRequest>(R"({"viewer":{"auditor":{}}})");
  EXPECT_THAT(Must(service.Stream(effects).Next().get()).value().missed_matches(),
              testing::ElementsAre("m"));
}

}  // namespace
}  // namespace scoresheet::test
