// What only a store that several servers share can get wrong.

#include "services/store/postgres/postgres_store.h"

#include <future>

#include "services/base/future_status.h"
#include "tests/services/store/fixtures.h"
#include "tests/services/store/scratch_postgres.h"

namespace scoresheet::test {
namespace {

class SharedPostgres : public testing::Test {
 protected:
  void Sql(const std::string& sql) const { ASSERT_OK(admin->Execute(sql)); }

  void AwaitSessionsThatWaitForLocks(uint64_t count) const {
    const postgres::Query query{"SELECT count(*) FROM pg_locks WHERE NOT granted"};
    while (Must(admin->Run({&query, 1}))[0].Number(0, 0) < count) std::this_thread::yield();
  }

  const std::string url =
      ScratchPostgres::Database(testing::UnitTest::GetInstance()->current_test_info()->name());
  const std::unique_ptr<Store> one = Must(OpenPostgresStore(url));
  const std::unique_ptr<Store> two = Must(OpenPostgresStore(url));
  const std::unique_ptr<postgres::Connection> admin = Must(postgres::Connection::Open(url));
};

TEST_F(SharedPostgres, ATransactionHeldOpenLeavesNoHoleInTheFeed) {
  ASSERT_OK(one->CommitAndWait(Create("first")));
  Sql(R"(CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
           AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NULL; END';
         CREATE CONSTRAINT TRIGGER stall AFTER INSERT ON scoresheet.feed INITIALLY DEFERRED
           FOR EACH ROW WHEN (NEW.match = 'slow') EXECUTE FUNCTION stall();
         SELECT pg_advisory_lock(7))");
  FutureStatus slow;
  one->Commit(Create("slow"), slow.Setter());
  AwaitSessionsThatWaitForLocks(1);
  FutureStatus quick;
  two->Commit(Create("quick"), quick.Setter());
  AwaitSessionsThatWaitForLocks(2);

  const std::vector<FeedEntry> meanwhile = Must(two->ReadFeed("", 9));
  ASSERT_EQ(meanwhile.size(), 1);
  Sql("SELECT pg_advisory_unlock(7)");
  EXPECT_OK(slow.Wait());
  EXPECT_OK(quick.Wait());
  EXPECT_THAT(FeedLines(*two, meanwhile[0].cursor),
              testing::ElementsAre("new slow 0+0", "new quick 0+0"));
}

TEST_F(SharedPostgres, EverySessionMayDieAndAListenerStillHearsTheOtherServer) {
  std::promise<std::string> heard;
  ASSERT_OK(one->CommitAndWait({.writes = {{Table::kSecrets, "key", "value"}}}));
  Must(two->Get(Table::kSecrets, "key"));
  two->SetListener([&](const std::vector<std::string>& ids) { heard.set_value(ids.at(0)); });
  Sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
      "WHERE datname = current_database() AND pid <> pg_backend_pid()");
  EXPECT_OK(one->CommitAndWait(Create("a", 2)));
  EXPECT_EQ(heard.get_future().get(), "a");
  EXPECT_EQ(ReadEvents(*two, "a"), Moves(0, 2));
}

TEST_F(SharedPostgres, AWarningThatACommitIsNotReplicatedIsNoAcknowledgement) {
  Sql(R"(CREATE FUNCTION warn() RETURNS trigger LANGUAGE plpgsql
           AS 'BEGIN RAISE WARNING ''canceling wait for synchronous replication''; RETURN NULL; END';
         CREATE CONSTRAINT TRIGGER warn AFTER INSERT ON scoresheet.feed INITIALLY DEFERRED
           FOR EACH ROW EXECUTE FUNCTION warn())");
  EXPECT_REFUSED(one->CommitAndWait(Create("a")), OUTCOME_UNKNOWN, "synchronous replication");
}

TEST_F(SharedPostgres, LostRowsAreReportedAndNotSkipped) {
  ASSERT_OK(one->CommitAndWait(Create("a", 33)));
  ASSERT_OK(one->CommitAndWait(Append("a", 33, 1)));
  ASSERT_OK(one->CommitAndWait(Create("b", 1)));
  Sql("DELETE FROM scoresheet.parts WHERE first_sequence = 34;"
      "DELETE FROM scoresheet.heads WHERE match = 'b';"
      "DELETE FROM scoresheet.feed WHERE position = 2");
  EXPECT_EQ(Must(two->ListMatches("", 9)).size(), 2);
  EXPECT_EQ(Must(two->ReadBlocks("a", 0, 9)).size(), 1);
  EXPECT_REFUSED(two->ReadBlocks("a", 1, 9), DAMAGED, "from 33");
  EXPECT_REFUSED(two->ReadBlocks("b", 0, 9), DAMAGED, "where it ends");
  EXPECT_REFUSED(two->ReadFeed(Must(two->ReadFeed("", 9)).back().cursor, 9), DAMAGED, "entry 2");
}

TEST_F(SharedPostgres, ANewerFormatStopsBothOpeningAndWriting) {
  Sql("UPDATE scoresheet.store SET format = 999");
  EXPECT_THAT(OpenPostgresStore(url).status().ToString(), testing::HasSubstr("format 999"));
  EXPECT_REFUSED(one->CommitAndWait(Create("a")), OUTCOME_UNKNOWN, "upgrade this server");
}

TEST(PostgresUrl, AMistakeInOneDoesNotShowItsPassword) {
  for (const char* url : {"postgres://ann:hunter2%zz@host/db", "postgres://ann:hunter2@[::1/db"}) {
    const absl::Status status = OpenPostgresStore(url).status();
    EXPECT_REFUSED(status, INVALID_REQUEST, "postgres://USER@HOST");
    EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace scoresheet::test
