#include "services/store/rocksdb/rocks_store.h"
#include "tests/services/harness/service.h"
#include "tests/services/server/crashes/drive_env.h"

namespace scoresheet::test {
namespace {

// The key is the last of its SST file, so the manifest quotes it, and that is deleted last.
TEST(Compaction, NoPowerCutBringsBackTheKeyOfADeletedRow) {
  const ScratchDir dir;
  Drive drive(/*seed=*/1, Drive::Skip::kNothing);
  const std::unique_ptr<rocksdb::Env> env = EnvOn(drive);
  const auto store = Must(OpenRocksStore(dir.path(), {.env = env.get()}));
  ASSERT_OK(store->CommitAndWait({.writes = {{Table::kPeople, "zebedee", "x"}}}));
  ASSERT_OK(store->Compact());
  ASSERT_TRUE(drive.CouldHold("zebedee"));

  ASSERT_OK(store->CommitAndWait({.writes = {{Table::kPeople, "zebedee", std::nullopt}}}));
  ASSERT_OK(store->Compact());
  EXPECT_FALSE(drive.CouldHold("zebedee"));
}

}  // namespace
}  // namespace scoresheet::test
