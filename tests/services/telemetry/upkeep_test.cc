#include <gtest/gtest.h>

#include <future>

#include "engine/games/builtin.h"
#include "services/telemetry/summaries/pruned.h"
#include "services/telemetry/summaries/steps.h"
#include "tests/services/harness/service.h"

namespace scoresheet::summaries {
namespace {

using test::Must;

constexpr int kTurnsToLose = 11;

class Upkeep : public testing::Test {
 protected:
  void Play(int matches) {
    for (int i = 0; i < matches; ++i) {
      const auto match = test::PrismRun("run-" + std::to_string(played_++), kTurnsToLose);
      ASSERT_TRUE(Must(service_.Import(match)).has_outcome());
    }
  }

  static v1::QueryStatsResponse Ask(Api& api) {
    const auto request =
        test::FromJson<v1::QueryStatsRequest>(R"({"filter":{"game":"relics"},"wait":true})");
    return test::Pages(api, request).Drain().back();
  }

  void ExpectEachCountedOnce() {
    const v1::QueryStatsResponse answer = Ask(service_.api());
    EXPECT_TRUE(answer.progress().caught_up());
    EXPECT_EQ(answer.progress().matches(), played_);
    ASSERT_EQ(answer.sources_size(), 1);
    EXPECT_EQ(answer.sources(0).matches_triggered(), played_);
  }

  MatchRepository repository() { return {service_.store(), games_}; }
  Checkpoint Current() { return Must(ReadCurrentCheckpoint(service_.store())); }
  void Overwrite(const std::string& key, const std::string& value) {
    ASSERT_OK(service_.store().CommitAndWait({.writes = {{Table::kSummaries, key, value}}}));
  }
  std::vector<Row> Rows() { return Must(service_.store().Scan(Table::kSummaries, "", "", 10'000)); }
  void Rebuild() { ASSERT_TRUE(service_.Stream(v1::RebuildRequest()).Drain().back().done()); }

  // As prune removes a match, with no step of upkeep around it.
  void Remove(const std::string& id) {
    const MatchRecord match = Must(repository().Find(id));
    const MatchWrite removal{.id = id, .expected_events = match.events, .notice = Notice::kRemoved};
    ASSERT_OK(service_.store().CommitAndWait(
        {.match = removal, .writes = Must(PrunedMatchRows(repository(), match))}));
  }

  const Registry games_ = BuiltinGames();
  test::Service service_;
  uint64_t played_ = 0;
};

TEST_F(Upkeep, TheLoserOfARaceStoresNothing) {
  Play(3);
  bool raced = false;
  const auto race = [&] {
    if (!std::exchange(raced, true)) Ask(service_.api());
    return false;
  };
  const absl::Status lost =
      ContinueCatchUp(repository(), 0, {.all_cores = false, .cancelled = race}).status();
  // If it never looked, the server's own upkeep had already done the work.
  if (raced) {
    EXPECT_REFUSED(lost, STALE_STATE, "");
  }
  ExpectEachCountedOnce();
}

TEST_F(Upkeep, TwoServersThatUpdateAndRebuildAtOnceCountEachMatchOnce) {
  const std::unique_ptr<Api> other = service_.OpenApi();
  for (int round = 0; round < 10; ++round) {
    auto rebuild = std::async([&] { test::Pages(*other, v1::RebuildRequest()).Drain(); });
    Play(4);
    auto theirs = std::async([&] { return Ask(*other); });
    ExpectEachCountedOnce();
    EXPECT_EQ(theirs.get().sources(0).matches_triggered(), played_);
    rebuild.get();
  }
}

TEST_F(Upkeep, ACursorFromBeforeARestoreCountsNothingTwice) {
  Play(3);
  ExpectEachCountedOnce();
  Checkpoint restored = Current();
  restored.cursor = "from another store";
  Overwrite(kCurrentKey, Encode(restored));
  Play(2);
  ExpectEachCountedOnce();
}

TEST_F(Upkeep, ARebuildGoesOnAfterARestartAndLeavesNothingBehind) {
  Play(3);
  ExpectEachCountedOnce();
  const size_t rows = Rows().size();
  const std::string old_generation = Current().generation;
  ASSERT_OK(BeginRebuild(service_.store()));
  service_.Restart();
  ExpectEachCountedOnce();

  Rebuild();
  ExpectEachCountedOnce();
  EXPECT_NE(Current().generation, old_generation);
  EXPECT_EQ(Rows().size(), rows);
}

TEST_F(Upkeep, MatchesPrunedBeforeOrDuringARebuildCountOnce) {
  Play(4);
  Remove("run-0");  // Before anything has counted it.
  ExpectEachCountedOnce();
  Remove("run-1");
  ASSERT_OK(BeginRebuild(service_.store()));
  Remove("run-2");
  ExpectEachCountedOnce();
  Rebuild();
  ExpectEachCountedOnce();

  while (!ContinueCatchUp(repository(), 0, {}).value_or(false)) continue;
  for (const char* id : {"run-0", "run-1", "run-2", "run-3"}) {
    EXPECT_FALSE(Must(ReadPrunedMatch(service_.store(), id)).has_value()) << id;
  }
  Rebuild();
  ExpectEachCountedOnce();
  EXPECT_EQ(Ask(service_.api()).groups(0).matches_pruned(), 3);
}

TEST_F(Upkeep, ARebuildDropsDamagedSumsOfPrunedMatches) {
  Play(2);
  Remove("run-1");
  ExpectEachCountedOnce();
  for (const Row& row : Rows()) Overwrite(row.key, "\xff");
  Rebuild();
  played_ = 1;
  ExpectEachCountedOnce();
}

TEST_F(Upkeep, ARebuildMendsDamagedRows) {
  Play(2);
  ExpectEachCountedOnce();
  for (const Row& row : Rows()) Overwrite(row.key, "\xff");
  const auto request = test::FromJson<v1::QueryStatsRequest>(R"({"filter":{"game":"relics"}})");
  EXPECT_REFUSED(service_.Stream(request).Next().get(), DAMAGED, "scoresheet rebuild");
  Rebuild();
  ExpectEachCountedOnce();
}

TEST_F(Upkeep, AMatchThatDoesNotFoldIsReportedAndHoldsNothingUp) {
  Play(1);
  StoredMatch copy = Must(service_.store().GetMatch("run-0"));
  const MatchWrite eventless{.id = "bad", .header = copy.header, .summary = copy.summary};
  ASSERT_OK(service_.store().CommitAndWait({.match = eventless}));
  Play(1);
  ExpectEachCountedOnce();
  EXPECT_EQ(Ask(service_.api()).progress().matches_unreadable(), 1);
}

}  // namespace
}  // namespace scoresheet::summaries
