#include "services/store/copy.h"

#include "services/store/postgres/postgres_store.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tests/services/store/fixtures.h"
#include "tests/services/store/scratch_postgres.h"

namespace scoresheet::test {
namespace {

class Copying : public testing::Test {
 protected:
  struct Interruption {};

  void SetUp() override {
    ASSERT_OK(from->CommitAndWait(Create("a", 40)));
    ASSERT_OK(from->CommitAndWait(Create("b", 1)));
    Transaction rows;
    for (int i = 0; i < 200; ++i) {
      rows.writes.push_back({Table::kIdentities, std::to_string(i), "v"});
    }
    ASSERT_OK(from->CommitAndWait(rows));
  }

  absl::StatusOr<CopyProgress> Copy() const {
    return CopyStore(*from, *to, [](const CopyProgress&) {});
  }

  void CopyAndStopBeforeTheCheck() const {
    const auto stop = [](const CopyProgress& progress) {
      if (progress.checking) throw Interruption();
    };
    EXPECT_THROW(CopyStore(*from, *to, stop).IgnoreError(), Interruption);
  }

  ScratchDir dir;
  const std::unique_ptr<Store> from = Must(OpenRocksStore(dir.path()));
  const std::unique_ptr<Store> to =
      Must(OpenPostgresStore(ScratchPostgres::Database(dir.path().filename())));
};

TEST_F(Copying, AnInterruptedCopyCatchesUpWithWhatChangedMeanwhile) {
  CopyAndStopBeforeTheCheck();
  EXPECT_FALSE(CheckNoCopyUnderWay(*to).ok());
  Transaction later = Append("a", 40, 30);
  later.match->notice = Notice::kVoided;
  later.writes = {{Table::kIdentities, "17"}, {Table::kIdentities, "99", "changed"}};
  ASSERT_OK(from->CommitAndWait(later));

  EXPECT_EQ(Must(Copy()).events, 71);
  EXPECT_FALSE(CheckNoCopyUnderWay(*to).ok());
  ASSERT_OK(FinishCopy(*to));
  EXPECT_OK(CheckNoCopyUnderWay(*to));
  EXPECT_EQ(ReadEvents(*to, "a"), Moves(0, 70));
  EXPECT_THAT(FeedLines(*to), testing::ElementsAre("new a 0+40", "new b 0+1", "a 40+30", "a 70+0"));
  EXPECT_EQ(Must(to->Scan(Table::kIdentities, "", "", 999)).size(), 199);
  EXPECT_EQ(Must(to->Get(Table::kIdentities, "99")), "changed");
}

TEST_F(Copying, MatchesRemovedBeforeOrMeanwhileAreRemovedInTheCopy) {
  ASSERT_OK(from->CommitAndWait(Remove("a", 40)));
  CopyAndStopBeforeTheCheck();
  ASSERT_OK(from->CommitAndWait(Remove("b", 1)));
  EXPECT_EQ(Must(Copy()).matches, 0);
  for (const char* id : {"a", "b"}) EXPECT_REFUSED(to->CommitAndWait(Create(id)), MATCH_PRUNED, id);
}

TEST_F(Copying, ACopyThatDiffersIsNeverFinished) {
  CopyAndStopBeforeTheCheck();
  ASSERT_OK(to->CommitAndWait(Append("b", 1, 1)));
  EXPECT_REFUSED(Copy(), DAMAGED, "match \"b\"");
  EXPECT_FALSE(CheckNoCopyUnderWay(*to).ok());
}

TEST_F(Copying, AStoreInUseIsLeftAlone) {
  ASSERT_OK(to->CommitAndWait(Create("theirs")));
  EXPECT_THAT(Copy().status().ToString(), testing::HasSubstr("already in use"));
  EXPECT_THAT(FeedLines(*to), testing::ElementsAre("new theirs 0+0"));
}

}  // namespace
}  // namespace scoresheet::test
